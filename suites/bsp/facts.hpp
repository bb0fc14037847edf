#pragma once

#include <wirelap/suites/facts.hpp>

namespace wirelap::facts {

/// A smaller `--max-h` of the list ends its fit with this row.
inline constexpr Fact<bool> ends_fit{"ends_fit"};
/// How many rows a fit goes through.
inline constexpr Fact<std::uint64_t> points{"points"};

}  // namespace wirelap::facts
