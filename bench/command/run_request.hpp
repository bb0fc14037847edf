#pragma once

// What the front ends share: from a command line, to ranks, to recorded results.

#include <functional>
#include <wirelap/plan/run_spec.hpp>
#include <wirelap/results/results.hpp>

#include "command/arguments.hpp"
#include "launch/rank_process.hpp"

namespace wirelap::cli {

/// A run's arguments, checked as far as is possible without its job.
struct RunRequest {
  /// Reads the job's and the outputs' options from `given`. Throws `UsageError`.
  RunRequest(const Registry& registry, RunSpec what, Arguments given);

  Arguments arguments;
  RunSpec spec;
  JobSettings job;
  Words outputs;
  bool strict;
  bool dry_run;
  /// The warnings that go unsaid, since they are about a method that the user has named.
  std::vector<WarningCode> unsaid{};
  /// Prints the results for a person, and tells whether that included their warnings.
  std::function<bool(const Results&)> show;
};

/// What one launch of `wirelap run WORDS`, `osu` or `imb` would do. Throws `UsageError`.
RunRequest request_of_run(const Registry& registry, const Words& words);
RunRequest request_of_osu(const Registry& registry, const Words& words);
RunRequest request_of_imb(const Registry& registry, const Words& words);

/// Warns, on rank 0, of each option that was typed and changes nothing. Collective.
void warn_of_ignored_options(Job& job, const RunRequest& request, const Plan& plan);

/// Reads a command line: this process's own, or its listener's.
using MakeRequest = std::function<RunRequest(const Words& line)>;
using RankWork = std::function<ExitCode(RankProcess&, const RunRequest&)>;

// ranks.cpp

/// Whether this process is to be a rank itself, and not to start some.
bool is_a_rank(const Registry& registry, const Words& line);

/// Does `work` as a rank of the job that this process was started in, or else starts one with
/// `line`.
ExitCode as_ranks(const Registry& registry, const Words& line, const MakeRequest& make,
                  const RankWork& work);

// measure.cpp

/// Makes the whole plan as if all ranks were on this host, so that bad input starts none. It prints
/// the plan of a dry run.
void plan_before_launch(const Registry& registry, const RunRequest& request);

/// `as_ranks` for a request that is to be measured and recorded.
ExitCode launch_and_measure(const Registry& registry, const Words& line, const MakeRequest& make);

}  // namespace wirelap::cli
