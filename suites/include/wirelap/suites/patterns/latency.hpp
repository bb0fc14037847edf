#pragma once

// One operation at a time.

#include <wirelap/coro/window.hpp>
#include <wirelap/suites/line_up.hpp>
#include <wirelap/suites/patterns/forms.hpp>
#include <wirelap/suites/patterns/ping_pong.hpp>
#include <wirelap/suites/patterns/rig.hpp>

namespace wirelap::detail {

/// Ends a batch of one-sided operations. Until then the target keeps the library progressing.
template <Messaging Net>
Task release_target(Net& net, const Site& site) {
  if (site.origin && site.target) {
    co_await net.exchange(site.peer, no_data, site.peer, no_data, signal_tag);
  } else if (site.origin) {
    co_await net.send(site.peer, no_data, signal_tag);
  } else {
    net.follow({site.peer, no_data, signal_tag});
  }
}

/// Waits until puts that completed only locally have arrived.
template <Messaging Net>
Task flush_puts([[maybe_unused]] Net& net, const Site& site, const Slot& slot) {
  if constexpr (OneSided<Net>) {
    const op::Flush flush{site.peer, slot.remote.region};
    if (site.completion == Completion::local) co_await net.perform(flush);
  }
  co_return;
}

class LatencyRig : public Rig {
 public:
  void report(const Lanes& slowest, const Lanes& mean, Row& row) const override;
  [[nodiscard]] Metrics report_rank(const Lanes& own) const override;

 protected:
  static constexpr std::size_t with_barrier_lane = 1;
  static constexpr std::size_t barrier_lane = 2;

  LatencyRig(Backend& backend, const Case& planned, const OperationRecord& operation)
      : Rig(backend, planned, operation, operation.info.shape == Shape::message) {}
};

template <class F>
class Latency final : public Bound<F, OnNetwork<typename F::TransportType, LatencyRig>> {
  using T = typename F::TransportType;
  using Base = Bound<F, OnNetwork<T, LatencyRig>>;
  using Base::net_, Base::site_, Base::slots_, Base::issues_;

 public:
  Latency(BackendOf<T>& backend, const Case& planned, const F& form)
      : Base(backend, planned, form), window_(net_) {}

  Timing run(std::size_t iterations, std::span<double> laps) override {
    adopt_mode(net_, this->key_);
    line_up(net_);
    Timing timing;
    if (this->idles() && !this->posts_) return timing;
    if constexpr (F::shape == Shape::message) {
      const PlainBall ball{issues_[0], this->arrivals_[0]};
      timing = ping_pong(net_, window_, site_.peer, this->leads_, ball, iterations, laps);
    } else if constexpr (F::shape == Shape::collective && F::sized) {
      net_.run(between_barriers(iterations, laps, timing));
    } else {
      net_.run(back_to_back(iterations, laps, timing));
    }
    return this->idles() ? Timing{} : timing;
  }

 private:
  Task back_to_back(std::size_t count, std::span<double> laps, Timing& timing) {
    Network<T>& net = net_;
    if (this->posts_) {
      const auto issue = issues_[0];
      Stopwatch watch(net, 1, laps);
      for (std::size_t call = 0; call < count; ++call) {
        co_await net.perform(issue);
        watch.lap(call);
      }
      timing = watch.stop(count);
    }
    if constexpr (F::shape == Shape::one_sided) {
      if (site_.origin) co_await flush_puts(net, site_, slots_[0]);
      if (this->passive_) co_await release_target(net, site_);
    }
  }

  Task between_barriers(std::size_t count, std::span<double> laps, Timing& timing) {
    Network<T>& net = net_;
    Duration in_calls{};
    const Duration start = net.now();
    // Nothing but the call lies between the two reads: the rest counts as the barrier's.
    for (std::size_t call = 0; call < count; ++call) {
      const auto& issue = this->next_issues(1).front();
      const Duration before = net.now();
      co_await net.perform(issue);
      const Duration lap = net.now() - before;
      line_up(net);
      in_calls += lap;
      if (!laps.empty()) laps[call] = seconds(lap) - this->clock_cost_;
    }
    const auto calls = static_cast<double>(count);
    timing.elapsed = seconds(net.now() - start);
    timing.lanes[0] = seconds(in_calls) / calls - this->clock_cost_;
    timing.lanes[Base::with_barrier_lane] = timing.elapsed / calls - 2 * this->clock_cost_;
    timing.lanes[Base::barrier_lane] = timing.lanes[Base::with_barrier_lane] - timing.lanes[0];
  }

  Window<Network<T>> window_;
};

}  // namespace wirelap::detail
