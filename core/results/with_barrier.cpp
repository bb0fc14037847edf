#include <cmath>
#include <wirelap/results/with_barrier.hpp>

namespace wirelap {

std::optional<double> share_in_call(const Row& row) {
  const double time = row.value("time").value_or(0);
  const double whole = row.value(time_with_barrier).value_or(0);
  return time > 0 && whole > 0 ? std::optional(time / whole) : std::nullopt;
}

bool saves_half_with_barrier(double ratio, double share_of_faster, double share_of_slower) {
  return 1 - ratio * share_of_slower / share_of_faster >= share_of_slower * (1 - ratio) / 2;
}

bool is_faster_with_barrier(double ratio, double highest, double share_of_faster,
                            double share_of_slower) {
  const double growth = share_of_slower / share_of_faster;
  if (ratio < 0.5 && ratio * growth > std::cbrt(ratio)) return false;
  return saves_half_with_barrier(ratio, share_of_faster, share_of_slower) && highest * growth < 1;
}

}  // namespace wirelap
