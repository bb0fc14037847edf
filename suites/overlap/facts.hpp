#pragma once

#include <wirelap/suites/facts.hpp>

#include "axes.hpp"

namespace wirelap::facts {

inline constexpr Fact<axes::Side> side{.name = axes::side.name,
                                       .spellings = axes::side.placeholder};
/// The algorithm's later rounds start only when it is polled.
inline constexpr Fact<bool> needs_polls{"needs_polls"};
/// How many steps of `Work` one computation takes.
inline constexpr Fact<std::uint64_t> work_steps{"work_steps"};
/// The work's time was far from what `--work` asked for.
inline constexpr Fact<bool> work_missed{"work_missed"};

}  // namespace wirelap::facts
