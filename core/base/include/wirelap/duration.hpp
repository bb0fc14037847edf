#pragma once

#include <chrono>

namespace wirelap {

using Duration = std::chrono::nanoseconds;

constexpr double seconds(Duration duration) { return static_cast<double>(duration.count()) / 1e9; }

}  // namespace wirelap
