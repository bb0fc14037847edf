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

template <Transport T, class Op>
class Flood final : public OnNetwork<T, FloodRig> {
  using Base = OnNetwork<T, FloodRig>;
  using Base::net_, Base::site_, Base::slots_;
  static constexpr Shape shape = Op::info.shape;

 public:
  Flood(BackendOf<T>& backend, const Case& planned)
      : Base(backend, planned, Op::record), window_(net_, this->depth_) {
    this->explain(Op::bind(site_, this->specimen()));
  }

  Timing run(std::size_t iterations, std::span<double> /*laps*/) override {
    adopt_mode(net_, this->key_);
    line_up(net_);
    Timing timing;
    if (this->idles()) return timing;
    if constexpr (shape == Shape::message) {
      if (site_.origin && site_.target) {
        net_.run(issue_all<Natively<typename Op::BothWays>>(iterations, timing));
      } else {
        net_.run(site_.origin ? issue_all<Op>(iterations, timing) : receive_all(iterations));
      }
    } else {
      net_.run(site_.target && !site_.origin && shape == Shape::one_sided
                   ? release_target(net_, site_)
                   : issue_all<Op>(iterations, timing));
    }
    return timing;
  }

 private:
  template <class Issued>
  Task issue_all(std::size_t count, Timing& timing) {
    constexpr bool acknowledged = Issued::info.shape == Shape::message;
    Network<T>& net = net_;
    const op::Receive acknowledgement{site_.peer, no_data, signal_tag};
    if constexpr (acknowledged) co_await net.perform(acknowledgement);
    const Stopwatch watch(net);
    for (std::size_t left = count; left > 0;) {
      const std::size_t now = std::min(left, slots_.size());
      left -= now;
      if constexpr (acknowledged) window_.announce(acknowledgement);
      post<Issued>(now);
      if constexpr (acknowledged) window_.claim(acknowledgement);
      co_await window_.wait();
    }
    if constexpr (shape == Shape::one_sided) co_await flush_puts(net, site_, slots_[0]);
    if constexpr (shape == Shape::collective) {
      const Duration issued = net.now();
      line_up(net);
      timing = watch.stop(count);
      timing.lanes[Base::barrier_lane] =
          timing.lanes[0] - seconds(issued - watch.start()) / static_cast<double>(count);
    } else {
      timing = watch.stop(count);
    }
    if constexpr (shape == Shape::one_sided) co_await release_target(net, site_);
  }

  // Outside the coroutines, whose locals live in their frames, these loops stay in registers.

  void announce(std::span<const Slot> slots) {
    for (const Slot& slot : slots) window_.announce(Op::arrival(site_, slot));
  }
  void claim(std::span<const Slot> slots) {
    for (const Slot& slot : slots) window_.claim(Op::arrival(site_, slot));
  }
  template <class Issued>
  void post(std::size_t count) {
    const Slot* slots = slots_.data();
    window_.post_each(count, [&](std::size_t index) __attribute__((always_inline)) {
      const Slot& slot = Op::info.rooted ? this->next_slot(index) : slots[index];
      return Issued::start(net_, Issued::bind(site_, slot));
    });
  }

  /// Each acknowledgement also says that the next window's receives are ready.
  Task receive_all(std::size_t count) {
    for (std::size_t left = count;;) {
      const auto slots = std::span(slots_).first(std::min(left, slots_.size()));
      left -= slots.size();
      announce(slots);
      co_await net_.send(site_.peer, no_data, signal_tag);
      if (slots.empty()) break;
      claim(slots);
      co_await window_.wait();
    }
  }

  Window<Network<T>> window_;
};

}  // namespace wirelap::detail
