#pragma once

#include <functional>

#include "commands.hpp"
#include "measure/backends.hpp"
#include "membership.hpp"
#include "results/results.hpp"

namespace wirelap::cli {

Syntax run_syntax(const Registry& registry);

/// A run's arguments, checked as far as is possible without its job.
struct RunRequest {
  /// Throws `UsageError`.
  RunRequest(const Registry& registry, const Arguments& arguments);

  Options options;
  JobSettings job;
  std::vector<const Test*> tests;
  std::vector<BackendRequest> backends;
  Words outputs;
  bool strict;
  /// May change each group of the plan.
  std::function<void(Group&)> adjust;
  /// Prints the results for a person, and tells whether that included their warnings.
  std::function<bool(const Results&)> show;
};

/// Reads a command line: this process's own, or its listener's.
using MakeRequest = std::function<RunRequest(const Words& line)>;
using RankWork = std::function<ExitCode(Membership&, const RunRequest&)>;

/// Whether this process is to be a rank itself, and not to start some.
bool is_a_rank(const Registry& registry, const Words& line);

/// Does `work` as a rank of the job that this process was started in, or else starts one with
/// `line`.
ExitCode as_ranks(const Registry& registry, const Words& line, const MakeRequest& make,
                  const RankWork& work);

struct AgreedPlan {
  std::vector<BackendChoice> backends;
  std::vector<Group> plan;
};

/// For a job in `placement`, or else for `job` itself. Collective; throws on all ranks.
AgreedPlan agree_on_plan(Job& job, const Registry& registry, const RunRequest& request,
                         const Placement* placement = nullptr);

/// Makes the whole plan as if all ranks were here, so that bad input starts none. False if the
/// plan is all that was asked for.
bool rehearse(const Registry& registry, const RunRequest& request);

/// `as_ranks` for a request that is to be measured and recorded.
ExitCode carry_out(const Registry& registry, const Words& line, const MakeRequest& make);

}  // namespace wirelap::cli
