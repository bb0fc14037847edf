#pragma once

#include <wirelap/suites/facts.hpp>

namespace wirelap::facts {

/// The most pieces (iovec entries) that the back end takes in one message.
inline constexpr Fact<std::uint64_t> iov_limit{"iov_limit"};
/// How many messages it takes to carry all of the pieces.
inline constexpr Fact<std::uint64_t> messages{"messages"};

}  // namespace wirelap::facts
