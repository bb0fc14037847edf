#pragma once

#include <wirelap/results/facts.hpp>

namespace wirelap::facts::ofi {

/// The provider copied the data within the call, and so gave no completion.
inline constexpr Fact<bool> inject{"inject"};
/// As `Confirmation::name` spells it. The tests declare it as well, in order to show it.
inline constexpr Fact<std::string> completion{"completion"};

}  // namespace wirelap::facts::ofi
