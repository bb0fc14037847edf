#pragma once

#include <wirelap/suites/facts.hpp>

namespace wirelap::facts {

/// The pieces that the back end takes in one message.
inline constexpr Fact<std::uint64_t> iov_limit{"iov_limit"};
/// The messages that carry all of the pieces.
inline constexpr Fact<std::uint64_t> messages{"messages"};

}  // namespace wirelap::facts
