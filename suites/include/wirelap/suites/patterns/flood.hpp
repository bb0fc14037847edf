#pragma once

// Operations back to back, a window at a time, until the data has arrived.

#include <algorithm>
#include <wirelap/suites/patterns/latency.hpp>

namespace wirelap::detail {

class FloodRig : public Rig {
 public:
  void report(const Lanes& slowest, const Lanes& mean, Row& row) const override;
  [[nodiscard]] Metrics report_rank(const Lanes& own) const override;

 protected:
  static constexpr std::size_t barrier_lane = 1;

  FloodRig(Backend& backend, const Case& planned, const OperationRecord& operation);
};

template <class F>
class Flood final : public Bound<F, OnNetwork<typename F::TransportType, FloodRig>> {
  using T = typename F::TransportType;
  using Base = Bound<F, OnNetwork<T, FloodRig>>;
  using Base::net_, Base::site_, Base::slots_;
  using Arrivals = std::span<const typename F::Arrival>;

 public:
  Flood(BackendOf<T>& backend, const Case& planned, const F& form)
      : Base(backend, planned, form), window_(net_, this->depth_) {}

  Timing run(std::size_t iterations, std::span<double> /*laps*/) override {
    adopt_mode(net_, this->key_);
    line_up(net_);
    Timing timing;
    if (this->posts_) net_.run(issue_all(iterations, timing));
    if (this->idles()) return {};
    if constexpr (F::shape == Shape::message) {
      if (site_.target) net_.run(receive_all(iterations));
    }
    if (this->passive_) net_.run(release_target(net_, site_));
    return timing;
  }

 private:
  Task issue_all(std::size_t count, Timing& timing) {
    constexpr bool acknowledged = F::shape == Shape::message;
    Network<T>& net = net_;
    const op::Receive acknowledgement{site_.peer, no_data, signal_tag};
    if constexpr (acknowledged) co_await net.perform(acknowledgement);
    const Stopwatch watch(net);
    for (std::size_t left = count; left > 0;) {
      const std::size_t now = std::min(left, slots_.size());
      left -= now;
      if constexpr (acknowledged) window_.announce(acknowledgement);
      post(now);
      if constexpr (acknowledged) window_.claim(acknowledgement);
      co_await window_.wait();
    }
    if constexpr (F::shape == Shape::one_sided) co_await flush_puts(net, site_, slots_[0]);
    if constexpr (F::shape == Shape::collective) {
      const Duration issued = net.now();
      line_up(net);
      timing = watch.stop(count);
      timing.lanes[Base::barrier_lane] =
          timing.lanes[0] - seconds(issued - watch.start()) / static_cast<double>(count);
    } else {
      timing = watch.stop(count);
    }
  }

  // Outside the coroutines, whose locals live in their frames, these loops stay in registers.

  [[gnu::noinline]] void post(std::size_t count) { window_.post_each(this->next_issues(count)); }
  [[gnu::noinline]] void announce(Arrivals arrivals) {
    for (const auto& arrival : arrivals) window_.announce(arrival);
  }
  [[gnu::noinline]] void claim(Arrivals arrivals) {
    for (const auto& arrival : arrivals) window_.claim(arrival);
  }

  /// Each acknowledgement also says that the next window's receives are ready.
  Task receive_all(std::size_t count) {
    for (std::size_t left = count;;) {
      const Arrivals arrivals(this->arrivals_.data(), std::min(left, slots_.size()));
      left -= arrivals.size();
      announce(arrivals);
      co_await net_.send(site_.peer, no_data, signal_tag);
      if (arrivals.empty()) break;
      claim(arrivals);
      co_await window_.wait();
    }
  }

  Window<Network<T>> window_;
};

}  // namespace wirelap::detail
