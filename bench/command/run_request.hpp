#pragma once

// What the front ends share: from a command line, to ranks, to recorded results.

#include <functional>
#include <wirelap/plan/run_spec.hpp>
#include <wirelap/results/results.hpp>

#include "command/arguments.hpp"
#include "command/listing.hpp"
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
  bool pauses = false;  ///< The ranks rest after each group.
  /// Why the cases are known only on the hosts that run them. Empty for most requests.
  std::string depends_on_hosts{};
  /// Prints the results for a person, and returns whether that included their warnings.
  std::function<bool(const Results&)> show;
  /// Returns the groups for a plan that has its spec and back ends. By default they are the groups
  /// of that spec; `osu` and `imb` build their own. Throws `UsageError`.
  std::function<std::vector<Group>(const Plan&, const Placement&)> make_groups;
  /// Set by `osu` and `imb`, whose listing is printed during the run, in place of `show`.
  std::function<Listing(const Plan&, const Placement&)> make_listing{};
  /// Set under `--connect`: returns the request that the listener's command line makes on this
  /// rank.
  std::function<RunRequest(const Words& listeners_line)> follow_listener{};
};

/// What one launch of `wirelap run WORDS`, `osu` or `imb` would do. Throws `UsageError`.
RunRequest request_of_run(const Registry& registry, const Words& words);
RunRequest request_of_osu(const Registry& registry, const Words& words);
RunRequest request_of_imb(const Registry& registry, const Words& words);

/// Throws `UsageError` if `file`, which `option` names, cannot be written or is one of `-o` too.
void check_own_output(const RunRequest& request, const AnyAxis& option, const std::string& file);

/// Warns, on rank 0, of each option that was typed and changes nothing. Collective.
void warn_of_ignored_options(Job& job, const RunRequest& request, const Plan& plan);

using RankWork = std::function<ExitCode(RankProcess&, const RunRequest&)>;

// ranks.cpp

/// Does `work` as a rank, if this process is in a job or is to listen or connect. Otherwise it
/// starts ranks with `line`. `request` is what `line` asks for.
ExitCode as_ranks(const Registry& registry, const Words& line, const Parsed<RunRequest>& request,
                  const RankWork& work);

// measure.cpp

/// Makes the whole plan as if all ranks were on this host, so that bad input starts none. It prints
/// the plan of a dry run.
void plan_before_launch(const Registry& registry, const RunRequest& request);

/// `as_ranks` for a request that is to be measured and recorded.
ExitCode launch_and_measure(const Registry& registry, const Words& line,
                            const Parsed<RunRequest>& request);

}  // namespace wirelap::cli
