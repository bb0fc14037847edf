#pragma once

#include <wirelap/suites/facts.hpp>

#include "axes.hpp"

namespace wirelap::facts {

/// How many operations were in flight at a time.
inline constexpr Fact<std::uint64_t> window{.name = axes::window.name,
                                            .shortfall = Shortfall::if_smaller};

}  // namespace wirelap::facts
