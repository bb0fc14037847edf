#pragma once

// Which implementations of an operation each back end runs.

#include <wirelap/suites/parts/pattern.hpp>

namespace wirelap::detail {

inline constexpr const char* persistent_is_native =
    "--persistent takes the library's own calls; leave out --algorithm portable";

bool asks_for(const Settings& settings, axes::Algorithm algorithm);

/// Returns copies of `model`: for the library's own calls, for each of its algorithms that is to be
/// forced, and for the portable algorithm.
std::vector<Case> candidates(const Case& model, const PlanRequest& request);

/// Whether `planned`, one of the `candidates`, gets a row on its back end. Marks it as skipped if
/// the options ask for calls that the back end lacks.
bool takes_candidate(Case& planned, const OperationInfo& info, const PlanRequest& request);

}  // namespace wirelap::detail
