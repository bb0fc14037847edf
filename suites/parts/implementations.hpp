#pragma once

// Which implementations of an operation each back end runs.

#include <array>
#include <wirelap/suites/parts/pattern.hpp>

namespace wirelap::detail {

inline constexpr const char* persistent_is_native =
    "--persistent takes the library's own calls; leave out --algorithm portable";

bool asks_for(const Settings& settings, axes::Algorithm algorithm);

/// Returns two copies of `model`: one for the library's own calls, one for the portable algorithm.
std::array<Case, 2> candidates(const Case& model);

/// Whether `planned`, one of the `candidates`, gets a row on its back end. Marks it as skipped if
/// the options ask for calls that the back end lacks.
bool takes_candidate(Case& planned, const OperationInfo& info, const PlanRequest& request);

}  // namespace wirelap::detail
