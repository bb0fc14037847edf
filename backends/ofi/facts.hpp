#pragma once

#include <wirelap/results/facts.hpp>

namespace wirelap::facts::ofi {

/// The provider copied the data within the call, and so gave no completion.
inline constexpr Fact<bool> inject{"inject"};

}  // namespace wirelap::facts::ofi
