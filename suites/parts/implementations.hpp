#pragma once

// Which implementations of an operation each back end runs.

#include <array>
#include <wirelap/suites/parts/pattern.hpp>

namespace wirelap::detail {

inline constexpr const char* persistent_is_native =
    "--persistent takes the library's own calls; leave out --algorithm portable";

bool asks_for(const Settings& settings, axes::Algorithm algorithm);

/// The case by the library's own calls, and by the portable algorithm.
std::array<Case, 2> candidates(const Case& model);

/// Whether the back end of `planned`, one of the candidates, gives it a row. That is a skipped row
/// where the options ask for calls that the back end lacks.
bool takes_candidate(Case& planned, const OperationInfo& info, const PlanRequest& request);

}  // namespace wirelap::detail
