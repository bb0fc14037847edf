#pragma once

#include <wirelap/suites/facts.hpp>

namespace wirelap::facts {

/// The ranks whose operations were timed, in words: "even ranks".
inline constexpr Fact<std::string> victims{"victims"};

}  // namespace wirelap::facts
