#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <wirelap/job/job.hpp>
#include <wirelap/measure/case_kernel.hpp>
#include <wirelap/transport/concepts.hpp>

namespace wirelap::detail {

/// Keeps this rank busy outside the library. Gives the first time that it saw from `due` on.
template <Messaging Net>
Duration compute_until(Net& net, Duration due) {
  if constexpr (Simulated<typename Net::TransportType>) {
    net.transport().compute(std::max(due - net.now(), Duration{}));
  }
  Duration now = net.now();
  while (now < due) now = net.now();
  return now;
}

/// Times a run of operations, and each of them where `laps` is not empty.
template <Messaging Net>
class Stopwatch {
 public:
  /// `share` is the part of an iteration that counts as one operation.
  explicit Stopwatch(const Net& net, double share = 1, std::span<double> laps = {})
      : net_(net), share_(share), laps_(laps), start_(net.now()), last_(start_) {}

  /// The `count` operations from `index` on share the time since the last lap.
  [[gnu::always_inline]] void lap(std::size_t index, std::size_t count = 1) {
    if (!laps_.empty()) [[unlikely]] {
      const Duration now = net_.now();
      const double lap = seconds(now - std::exchange(last_, now)) - net_.job().clock().cost;
      std::fill_n(&laps_[index], count, share_ * lap / static_cast<double>(count));
    }
  }

  [[nodiscard]] Duration start() const { return start_; }

  [[nodiscard]] Reading stop(std::size_t iterations) const {
    const Duration elapsed = net_.now() - start_;
    return {elapsed, static_cast<double>(iterations) / share_};
  }

 private:
  const Net& net_;
  double share_;
  std::span<double> laps_;
  Duration start_;
  Duration last_;
};

}  // namespace wirelap::detail
