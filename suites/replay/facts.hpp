#pragma once

#include <wirelap/suites/facts.hpp>

namespace wirelap::facts {

/// The name of the program that was recorded.
inline constexpr Fact<std::string> program{"program"};
/// How many receives were kept posted ahead of their turn, in place of buffers for the sends.
inline constexpr Fact<std::uint64_t> receives_ahead{"receives_ahead"};

}  // namespace wirelap::facts
