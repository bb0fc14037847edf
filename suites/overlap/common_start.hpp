#pragma once

#include <array>
#include <memory>
#include <wirelap/plan/backend.hpp>
#include <wirelap/results/statistics.hpp>
#include <wirelap/suites/line_up.hpp>
#include <wirelap/suites/parts/stopwatch.hpp>

namespace wirelap::detail::overlap_test {

/// Starts all ranks at one instant, while none is inside the library. Ranks leave a plain barrier
/// up to a latency apart, and a rank still in it progresses the others' traffic, which would look
/// like overlap.
template <Messaging Net>
class CommonStart {
 public:
  CommonStart(Net& net, Backend& backend)
      : net_(net),
        memory_(backend.allocate(sizeof(Duration))),
        word_(memory_->buffer().first(sizeof(Duration))) {}

  /// Learns how far this rank's clock is ahead of rank 0's, from its parent in a binomial tree.
  void synchronize_clocks() {
    if (net_.job().placement().one_machine) return;
    constexpr int trials = 8;
    const Tree tree(net_.rank(), net_.size(), 0);
    Duration shortest = Duration::max();
    for (int trial = 0; trial < trials && !tree.is_root(); ++trial) {
      const Duration asked = net_.now();
      net_.call(op::Send{tree.parent(), word_, signal_tag});
      net_.call(op::Receive{tree.parent(), word_, signal_tag});
      const Duration round_trip = net_.now() - asked;
      if (round_trip >= shortest) continue;
      shortest = round_trip;
      ahead_ = asked + round_trip / 2 - shared_time();
    }
    for (int distance = tree.furthest(); distance > 0; distance /= 2) {
      for (int trial = 0; trial < trials; ++trial) {
        net_.call(op::Receive{tree.child(distance), word_, signal_tag});
        shared_time() = net_.now() - ahead_;
        net_.call(op::Send{tree.child(distance), word_, signal_tag});
      }
    }
  }

  /// Measures how far in advance a start must be announced for every rank to hear of it in time.
  void calibrate() {
    synchronize_clocks();
    lead_time_ = {};
    std::array<double, 9> delays{};
    for (double& delay : delays) {
      const Duration announced = announce();
      delay = static_cast<double>((net_.now() - announced).count());
    }
    lead_time_ = Duration(static_cast<Duration::rep>(2 * net_.job().max(median(delays)))) +
                 std::chrono::microseconds(1);
  }

  /// Waits for the next start, and returns the time at which this rank saw it. Collective.
  Duration wait() {
    keep_quiet();
    return compute_until(net_, announce());
  }

 private:
  Duration& shared_time() const { return word_.as<Duration>().front(); }

  /// Delays the next barrier. A sender finishes before its receiver, and its barrier message would
  /// slow the receiver in the communication alone but not with the work, which looks like overlap.
  void keep_quiet() {
    if constexpr (!Simulated<typename Net::TransportType>) {
      for (const Duration until = net_.now() + lead_time_; net_.now() < until;) {
        net_.poll();
        net_.job().pulse().relax();
      }
    }
  }

  Duration announce() {
    line_up(net_);
    shared_time() = net_.now() + lead_time_;
    net_.call(op::Bcast{word_, 0});
    return shared_time() + ahead_;
  }

  Net& net_;
  std::unique_ptr<Memory> memory_;
  Buffer word_;
  Duration ahead_{};
  Duration lead_time_{};
};

}  // namespace wirelap::detail::overlap_test
