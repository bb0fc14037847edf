#pragma once

#include <wirelap/suites/facts.hpp>

#include "axes.hpp"

namespace wirelap::facts {

inline constexpr Fact<axes::Partners> partners{.name = axes::partners.name,
                                               .spellings = axes::partners.placeholder};
inline constexpr Fact<std::uint64_t> patterns{axes::patterns.name};
/// The number of the pattern with the lowest bandwidth.
inline constexpr Fact<std::uint64_t> worst_pattern{"worst_pattern"};
/// The ranks of each random pattern in order, as in "0:2,1:3/0:3,1:2". Only small jobs have it.
inline constexpr Fact<std::string> drawn{"drawn"};
/// How many ranks each random pattern leaves out.
inline constexpr Fact<std::uint64_t> ranks_left_out{"ranks_left_out"};

}  // namespace wirelap::facts
