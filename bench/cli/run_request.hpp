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
  std::vector<const Test*> tests;
  std::vector<BackendRequest> backends;
  JobSettings job;
  std::optional<int> ranks;
  Words outputs;
  /// Prints the results for a person.
  std::function<void(const Results&)> show;
};

/// Carries out what `make` asks for: as a rank of the job that this process was started in, or else
/// by starting one with `line`.
ExitCode carry_out(const Registry& registry, const Words& line,
                   const std::function<RunRequest()>& make);

}  // namespace wirelap::cli
