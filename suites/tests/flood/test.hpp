#pragma once

// flood: operations back to back, a window at a time, until the data has arrived. docs/method.md
// has the definition.

#include <algorithm>
#include <wirelap/coro/window.hpp>
#include <wirelap/suites/parts/bound_operation.hpp>
#include <wirelap/suites/parts/one_sided.hpp>
#include <wirelap/suites/parts/stopwatch.hpp>
#include <wirelap/suites/parts/test_entry.hpp>

#include "axes.hpp"

namespace wirelap::detail::flood_test {

/// A series: each collective's share of the one barrier that ends its flood.
inline constexpr const char* barrier_time = "barrier_time";

extern const PatternInfo pattern_info;

template <class B>
class Flood final : public Pattern {
  using Net = Network<typename B::TransportType>;

 public:
  Flood(PatternParts& parts, const B& binder)
      : parts_(parts),
        net_(parts.net<typename B::TransportType>()),
        operation_(parts, binder),
        depth_(parts.slots.size()),
        window_(net_, depth_),
        next_window_(net_, B::shape == Shape::message ? depth_ : 1) {}

  Reading run(std::size_t iterations, std::span<double> /*laps*/) override {
    const Roles& roles = parts_.roles;
    adopt_mode(net_, parts_.planned.key);
    line_up(net_);
    Reading reading;
    if (roles.issues) net_.run(issue_all(iterations, reading));
    if (roles.idle()) return {};
    if constexpr (B::shape == Shape::message) {
      if (roles.site.target) net_.run(receive_all(iterations));
    }
    if (roles.target_is_passive) net_.run(release_target(net_, roles.site));
    return reading;
  }

 private:
  /// Posts a window, awaits it, and repeats. The clock stops when the data has arrived: after the
  /// receiver's last acknowledgement, a flush, or a barrier.
  Task issue_all(std::size_t count, Reading& reading) {
    constexpr bool acknowledged = B::shape == Shape::message;
    Net& net = net_;
    const Site& site = parts_.roles.site;
    const op::Receive acknowledgement{site.peer, no_data, signal_tag};
    if constexpr (acknowledged) co_await net.perform(acknowledgement);
    const Stopwatch watch(net);
    for (std::size_t left = count; left > 0;) {
      const std::size_t now = std::min(left, depth_);
      left -= now;
      if constexpr (acknowledged) window_.announce(acknowledgement);
      window_.post_each(operation_.next_issues(now));
      if constexpr (acknowledged) window_.claim(acknowledgement);
      co_await window_.wait();
    }
    if constexpr (B::shape == Shape::one_sided)
      co_await flush_puts(net, site, parts_.slots.front());
    if constexpr (B::shape == Shape::collective) {
      const Duration issuing = net.now() - watch.start();
      line_up(net);
      reading = watch.stop(count);
      reading.set(barrier_time, reading.time - seconds(issuing) / static_cast<double>(count));
    } else {
      reading = watch.stop(count);
    }
  }

  /// Each acknowledgement asks for a window. Where receives are pre-posted, that window's are
  /// there already, and the next one's are posted while it is on its way. They name the same
  /// buffers, which is safe since their messages are not yet asked for.
  Task receive_all(std::size_t count) {
    const auto take = [this](std::size_t& left) {
      const std::size_t now = std::min(left, depth_);
      left -= now;
      return operation_.arrivals(now);
    };
    const op::Send acknowledgement{parts_.roles.site.peer, no_data, signal_tag};
    Window<Net>* current = &window_;
    Window<Net>* next = &next_window_;
    auto due = take(count);
    current->announce_each(due);
    for (;; std::swap(current, next)) {
      co_await net_.perform(acknowledgement);
      if (due.empty()) break;
      current->claim_each(due);
      due = take(count);
      next->announce_each(due);
      co_await current->wait();
    }
  }

  PatternParts& parts_;
  Net& net_;
  BoundOperation<B> operation_;
  std::size_t depth_;
  Window<Net> window_;
  Window<Net> next_window_;
};

/// For a message: `one_way`, or under `--bidirectional` `both_ways`, if there is that.
CaseKernelFactory by_direction(CaseKernelFactory one_way, CaseKernelFactory both_ways);

View view();

struct Entry : TestEntry {
  static constexpr const char* name = "flood";
  static constexpr bool is_pattern = true;
  static Test test();

  template <Implementation I, class Op, Transport T>
  static CaseKernelFactory kernels() {
    if constexpr (HasBothWays<Op>) {
      return by_direction(kernels_for<Flood, I, Op, T>(pattern_info),
                          kernels_for<Flood, I, typename Op::BothWays, T>(pattern_info));
    } else if constexpr (Op::info.shape == Shape::message) {
      return by_direction(kernels_for<Flood, I, Op, T>(pattern_info), nullptr);
    } else {
      return kernels_for<Flood, I, Op, T>(pattern_info);
    }
  }
};

}  // namespace wirelap::detail::flood_test
