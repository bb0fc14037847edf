#include <algorithm>
#include <array>
#include <wirelap/job/clock.hpp>

namespace wirelap {

ClockQuality measure_clock() {
  constexpr int reads = 500;
  std::array<double, 21> costs{};
  for (double& cost : costs) {
    const Duration start = monotonic_now();
    Duration end = start;
    for (int read = 0; read < reads; ++read) end = monotonic_now();
    cost = seconds(end - start) / reads;
  }
  std::ranges::sort(costs);

  // The smallest step that a program can see, which is never below the cost of a read.
  Duration step = Duration::max();
  for (int trial = 0; trial < 100; ++trial) {
    const Duration before = monotonic_now();
    Duration after = monotonic_now();
    while (after == before) after = monotonic_now();
    step = std::min(step, after - before);
  }
  return {.resolution = seconds(step), .cost = costs[costs.size() / 2]};
}

}  // namespace wirelap
