#pragma once

#include <wirelap/suites/facts.hpp>

namespace wirelap::facts {

/// The last size in a fit's range.
inline constexpr Fact<std::uint64_t> last_bytes{"last_bytes"};
/// The sizes in a fit's range where a switch could be neither shown nor ruled out.
inline constexpr Fact<std::string> unsettled_steps{"unsettled_steps"};
/// True if sends start to wait for their receiver at this switch, and false if they stop waiting.
inline constexpr Fact<bool> waits_from_here{"waits_from_here"};

}  // namespace wirelap::facts
