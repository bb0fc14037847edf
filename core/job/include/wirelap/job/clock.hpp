#pragma once

#include <chrono>

namespace wirelap {

using Duration = std::chrono::nanoseconds;

/// Time since an arbitrary start, on the one clock that wirelap uses.
inline Duration monotonic_now() { return std::chrono::steady_clock::now().time_since_epoch(); }

constexpr double seconds(Duration duration) { return static_cast<double>(duration.count()) / 1e9; }

/// In seconds, since a read costs a fractional number of nanoseconds.
struct ClockQuality {
  double resolution = 0;
  double cost = 0;
};

ClockQuality measure_clock();

}  // namespace wirelap
