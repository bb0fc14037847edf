#pragma once

#include <chrono>
#include <wirelap/duration.hpp>
#include <wirelap/results/place.hpp>

namespace wirelap {

/// Time since an arbitrary start, on the one clock that wirelap uses.
inline Duration monotonic_now() { return std::chrono::steady_clock::now().time_since_epoch(); }

ClockQuality measure_clock();

}  // namespace wirelap
