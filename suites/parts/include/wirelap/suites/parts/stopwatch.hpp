#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <wirelap/job/job.hpp>
#include <wirelap/measure/case_kernel.hpp>
#include <wirelap/measure/common_start.hpp>
#include <wirelap/transport/concepts.hpp>

namespace wirelap::detail {

/// Times a batch of operations. If `laps` is not empty, each operation's own time goes there.
template <Messaging Net>
class Stopwatch {
 public:
  /// `share` is the part of an iteration that counts as one operation, as 0.5 in a ping-pong.
  explicit Stopwatch(const Net& net, double share = 1, std::span<double> laps = {})
      : net_(net), share_(share), laps_(laps), start_(net.now()), last_(start_) {}

  /// Divides the time since the last lap among the `count` operations from `index` on.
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
