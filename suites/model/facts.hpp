#pragma once

#include <wirelap/suites/facts.hpp>

namespace wirelap::facts {

/// Of a fit: the end of its range.
inline constexpr Fact<std::uint64_t> last_bytes{"last_bytes"};
/// Of a fit: the sizes in its range where a step could be neither shown nor ruled out.
inline constexpr Fact<std::string> unsettled_steps{"unsettled_steps"};
/// Of a switch: true if sends wait for their receiver from here on, and false if they stop to.
inline constexpr Fact<bool> waits_from_here{"waits_from_here"};

}  // namespace wirelap::facts
