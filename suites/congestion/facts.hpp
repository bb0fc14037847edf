#pragma once

#include <wirelap/suites/facts.hpp>

namespace wirelap::facts {

/// Whose operations were timed.
inline constexpr Fact<std::string> victims{"victims"};

}  // namespace wirelap::facts
