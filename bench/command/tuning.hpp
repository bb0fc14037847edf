#pragma once

// What `wirelap run tune` leaves behind: the rules, how to use them, and a campaign to confirm
// them.

#include <wirelap/results/results.hpp>

#include "command/run_request.hpp"

namespace wirelap::cli {

bool is_tuning(const RunSpec& spec);

/// Throws `UsageError` if `--rules` has no use, or its files cannot be written.
void check_rules_option(const RunRequest& request);

/// Writes the files of `--rules`, and prints how to use them. Throws `Error`.
void deliver_rules(const Registry& registry, const RunRequest& request, const Results& results,
                   const Placement& placement);

}  // namespace wirelap::cli
