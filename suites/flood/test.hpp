#pragma once

// flood: operations back to back, a window at a time, until the data has arrived.
// docs/reference/tests/flood.md has the definition.

#include <algorithm>
#include <wirelap/coro/window.hpp>
#include <wirelap/suites/parts/bound_operation.hpp>
#include <wirelap/suites/parts/one_sided.hpp>
#include <wirelap/suites/parts/stopwatch.hpp>
#include <wirelap/suites/parts/test_entry.hpp>

#include "axes.hpp"

namespace wirelap::detail::flood_test {

// The two series into which a collective's time is split: in barriers, and outside them.
inline constexpr const char* barrier_time = "barrier_time";
inline constexpr const char* issue_time = "issue_time";

extern const PatternInfo pattern_info;

/// Returns how many windows run between two barriers, or `SIZE_MAX` if no barrier is needed.
/// Without barriers, senders that need no answer, as in a gather, would swamp the root with
/// unmatched messages.
std::size_t windows_between_barriers(const PatternParts& parts);

template <class B>
class Flood final : public Pattern {
  using Net = Network<typename B::TransportType>;

 public:
  Flood(PatternParts& parts, const B& binder)
      : parts_(parts),
        net_(parts.net<typename B::TransportType>()),
        operation_(parts, binder),
        depth_(parts.slots.size()),
        barrier_interval_(windows_between_barriers(parts)),
        answers_(axes::acknowledge.of(parts.planned)),
        opens_with_fence_(axes::opening_fence.of(parts.planned)),
        window_(net_, depth_),
        next_window_(net_, B::shape == Shape::message ? depth_ : 1) {}

  Reading run(std::size_t iterations, std::span<double> laps) override {
    const Roles& roles = parts_.roles;
    adopt_mode(net_, parts_.planned.key);
    line_up(net_.whole());
    Reading reading;
    if (roles.issues) net_.run(issue_all(iterations, laps, reading));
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
  Task issue_all(std::size_t count, std::span<double> laps, Reading& reading) {
    constexpr bool acknowledged = B::shape == Shape::message;
    Net& net = net_;
    const Site& site = parts_.roles.site;
    const op::Receive acknowledgement{site.peer, no_data, signal_tag};
    if constexpr (acknowledged) co_await net.perform(acknowledgement);
    [[maybe_unused]] Duration in_barriers{};
    [[maybe_unused]] std::size_t windows = 0;
    Stopwatch watch(net, 1, laps);
    for (std::size_t left = count; left > 0;) {
      const std::size_t now = std::min(left, depth_);
      left -= now;
      if constexpr (acknowledged) window_.announce(acknowledgement);
      if constexpr (std::same_as<typename B::Issue, op::Epoch>) {
        if (opens_with_fence_) net.repeat(without_access(operation_.issue()), 1);
      }
      window_.post_each(operation_.next_issues(now));
      co_await window_.wait();
      if constexpr (acknowledged && !B::TransportType::preposts_receives) {
        // Receive the acknowledgement only after the wait: MPI waits for a window more slowly if a
        // receive is among its sends.
        if (net.wait() == Wait::native) {
          net.call(acknowledgement);
        } else {
          co_await net.perform(acknowledgement);
        }
      } else if constexpr (B::shape == Shape::mutual) {
        if (answers_ && parts_.roles.leads) net.call(acknowledgement);
        if (answers_ && !parts_.roles.leads) net.call(op::Send{site.peer, no_data, signal_tag});
      } else if constexpr (B::shape == Shape::collective) {
        if (++windows == barrier_interval_ || left == 0) {
          windows = 0;
          const Duration before = net.now();
          line_up(net);
          in_barriers += net.now() - before;
        }
      }
      watch.lap(count - left - now, now);
    }
    if constexpr (B::shape == Shape::one_sided)
      co_await flush_puts(net, site, parts_.slots.front());
    reading = watch.stop(count);
    if constexpr (B::shape == Shape::collective) {
      reading.set(barrier_time, seconds(in_barriers) / static_cast<double>(count));
      reading.set(issue_time, reading.time - reading.get(barrier_time));
    }
  }

  /// The target's side of a flood of messages. Each acknowledgement asks the origin for a window.
  /// If the transport pre-posts receives, that window's are posted already, and the next window's
  /// are posted while it arrives. Both windows name the same buffers, which is safe since the next
  /// window's messages are not yet asked for.
  Task receive_all(std::size_t count) {
    const auto take = [this](std::size_t& left) {
      const std::size_t now = std::min(left, depth_);
      left -= now;
      return operation_.next_arrivals(now);
    };
    const op::Send acknowledgement{parts_.roles.site.peer, no_data, signal_tag};
    Window<Net>* current = &window_;
    Window<Net>* next = &next_window_;
    auto due = take(count);
    current->announce_each(due);
    for (;; std::swap(current, next)) {
      if (net_.wait() == Wait::native) {
        net_.call(acknowledgement);
      } else {
        co_await net_.perform(acknowledgement);
      }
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
  std::size_t barrier_interval_;
  bool answers_;
  bool opens_with_fence_;
  Window<Net> window_;
  Window<Net> next_window_;
};

/// Returns a factory that uses `both_ways` under `--bidirectional`, and otherwise `one_way`. If
/// `both_ways` is needed but null, the factory throws `Unsupported`.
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
