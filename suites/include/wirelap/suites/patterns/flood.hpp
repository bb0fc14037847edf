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

 public:
  Flood(BackendOf<T>& backend, const Case& planned, const F& form)
      : Base(backend, planned, form),
        window_(net_, this->depth_),
        next_window_(net_, F::shape == Shape::message ? this->depth_ : 1) {}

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
      window_.post_each(this->next_issues(now));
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

  /// Each acknowledgement asks for a window. Where receives are pre-posted, that window's are
  /// there already, and the next one's are posted while it is on its way. They name the same
  /// buffers, which is safe since their messages are not yet asked for.
  Task receive_all(std::size_t count) {
    const auto take = [this](std::size_t& left) {
      const std::size_t now = std::min(left, slots_.size());
      left -= now;
      return std::span<const typename F::Arrival>(this->arrivals_.data(), now);
    };
    Window<Network<T>>* current = &window_;
    Window<Network<T>>* next = &next_window_;
    auto due = take(count);
    current->announce_each(due);
    for (;; std::swap(current, next)) {
      co_await net_.send(site_.peer, no_data, signal_tag);
      if (due.empty()) break;
      current->claim_each(due);
      due = take(count);
      next->announce_each(due);
      co_await current->wait();
    }
  }

  Window<Network<T>> window_;
  Window<Network<T>> next_window_;
};

}  // namespace wirelap::detail
