#pragma once

#include <wirelap/suites/facts.hpp>

namespace wirelap::facts {

/// Marks the last point of the fit for a `--max-h` other than the largest, and that fit's row.
inline constexpr Fact<bool> ends_fit{"ends_fit"};
/// How many rows a fit goes through.
inline constexpr Fact<std::uint64_t> points{"points"};

}  // namespace wirelap::facts
