#pragma once

// latency: one operation at a time. docs/reference/tests/latency.md has the definition.

#include <wirelap/measure/clock_rounds.hpp>
#include <wirelap/results/with_barrier.hpp>
#include <wirelap/suites/parts/bound_operation.hpp>
#include <wirelap/suites/parts/one_sided.hpp>
#include <wirelap/suites/parts/ping_pong.hpp>
#include <wirelap/suites/parts/test_entry.hpp>

#include "axes.hpp"

namespace wirelap::detail::latency_test {

/// A series of a sized collective between barriers, beside `time_with_barrier`.
inline constexpr const char* barrier_time = "barrier_time";

// The series under `--start clock`.
inline constexpr const char* own_time = "own_time";
inline constexpr const char* clock_error = "clock_error";
inline constexpr const char* void_share = "void_share";
inline constexpr const char* has_given_up = "has_given_up";

extern const PatternInfo pattern_info;

std::vector<Group> plan(const PlanRequest& request);

/// How long after the common instant `rank` starts, under `--skew`.
Duration delay_of(const Case& planned, int rank);
/// Gives `traits` the series of `--start clock`, and the metrics that come from them.
void describe_clock(CaseTraits& traits);
/// Tells at which sizes the clock's error is not small beside the time.
std::vector<Answer> doubts_of_clock(Rows rows);

/// Sums the rounds of a batch, until `count` are not void.
class RoundTotals {
 public:
  RoundTotals(std::size_t count, std::span<double> laps, double clock_cost, Duration start)
      : count_(count), laps_(laps), clock_cost_(clock_cost), start_(start) {}

  [[nodiscard]] bool are_complete() const { return done_ == count_; }
  void add(const std::optional<RoundTimes>& round);
  [[nodiscard]] Reading reading(Duration end, Duration error_of_clock, bool gave_up) const;

 private:
  std::size_t count_;
  std::span<double> laps_;
  double clock_cost_;
  Duration start_;
  std::size_t done_ = 0;
  std::size_t void_ = 0;
  RoundTimes sums_{};
};

/// The `PingPongMessage` for `--cache cold`: each round uses the next buffers in the rings.
template <class B>
struct RotatingMessage {
  const auto& next_send() { return operation->next_issues(1).front(); }
  [[nodiscard]] const auto& receive() const { return operation->arrival(); }
  void on_arrival() { operation->rotate_arrivals(1); }
  BoundOperation<B>* operation;
};

template <class B>
class Latency final : public Pattern {
  using Net = Network<typename B::TransportType>;

 public:
  Latency(PatternParts& parts, const B& binder)
      : parts_(parts),
        net_(parts.net<typename B::TransportType>()),
        operation_(parts, binder),
        window_(net_) {
    if (axes::start.of(parts.planned) != axes::Start::clock) return;
    rounds_.emplace(parts.roles.meets_in_group ? net_ : net_.whole(),
                    axes::groups.find(parts.planned) ? net_ : net_.whole(), parts.backend,
                    delay_of(parts.planned, net_.job().rank()));
  }

  Reading run(std::size_t iterations, std::span<double> laps) override {
    const Roles& roles = parts_.roles;
    adopt_mode(net_, parts_.planned.key);
    line_up(net_.whole());
    // Most steps that are checked need no time, and so no clock.
    const bool on_clock = rounds_ && (!parts_.is_checking || axes::verify_all.of(parts_.planned));
    if (on_clock) rounds_->synchronize();
    Reading reading;
    if (roles.idle() && !roles.issues) return reading;
    if (roles.meets_in_group) line_up(net_);
    if constexpr (B::shape == Shape::collective) {
      if (on_clock) {
        net_.run(in_rounds(iterations, laps, reading));
        return roles.idle() ? Reading{} : reading;
      }
    }
    if constexpr (B::shape == Shape::message) {
      const auto send = [&](const auto& message) {
        net_.run(ping_pong(net_, window_, roles.site.peer, roles.leads, message, iterations, laps,
                           reading));
      };
      if (parts_.slots.rotates()) {
        operation_.rotate_arrivals(1);
        send(RotatingMessage<B>{&operation_});
      } else {
        send(FixedMessage{operation_.issue(), operation_.arrival()});
      }
    } else if constexpr (B::shape == Shape::collective && B::sized) {
      net_.run(between_barriers(iterations, laps, reading));
    } else if constexpr (std::same_as<typename B::Issue, op::Epoch>) {
      net_.run(axes::round_trip.of(parts_.planned) ? to_and_fro(iterations, laps, reading)
                                                   : back_to_back(iterations, laps, reading));
    } else {
      net_.run(back_to_back(iterations, laps, reading));
    }
    return roles.idle() ? Reading{} : reading;
  }

 private:
  /// Each operation completes before the next starts.
  Task back_to_back(std::size_t count, std::span<double> laps, Reading& reading) {
    Net& net = net_;
    const Roles& roles = parts_.roles;
    if (roles.issues) {
      auto issue = operation_.issue();
      const bool rotates = parts_.slots.rotates();
      const std::size_t per_lap = laps.empty() && !rotates ? count : 1;
      Stopwatch watch(net, 1, laps);
      for (std::size_t call = 0; call < count; call += per_lap) {
        if (rotates) issue = operation_.next_issues(1).front();
        if constexpr (Performs<Net, typename B::Issue>) {
          net.repeat(issue, per_lap);
        } else {
          for (std::size_t left = per_lap; left > 0; --left) co_await net.perform(issue);
        }
        watch.lap(call);
      }
      reading = watch.stop(count);
    }
    if constexpr (B::shape == Shape::one_sided) {
      if (roles.site.origin) co_await flush_puts(net, roles.site, parts_.slots.front());
      if (roles.target_is_passive) co_await release_target(net, roles.site);
    }
  }

  /// The ranks of a pair take turns to access each other's memory. As in OSU's programs, a round
  /// trip under `--rma-sync fence` begins with an empty epoch.
  Task to_and_fro(std::size_t count, std::span<double> laps, Reading& reading) {
    Net& net = net_;
    const bool by_fences = axes::rma_sync.of(parts_.planned) == RmaSync::fence;
    const bool leads = parts_.roles.leads;
    const op::Epoch exposure = without_access(operation_.issue());
    Stopwatch watch(net, 0.5, laps);
    for (std::size_t round = 0; round < count; ++round) {
      op::Epoch access = operation_.next_issues(1).front();
      access.exposes = false;
      if (by_fences) net.repeat(exposure, 1);
      net.repeat(leads ? access : exposure, 1);
      net.repeat(leads ? exposure : access, 1);
      watch.lap(round);
    }
    reading = watch.stop(count);
    co_return;
  }

  /// Each call is timed by itself. The barrier after it keeps a rank or group from running ahead.
  Task between_barriers(std::size_t count, std::span<double> laps, Reading& reading) {
    Net& net = net_;
    const double clock_cost = net.job().clock().cost;
    Net& together = parts_.roles.meets_in_group ? net : net.whole();
    const axes::Barrier barrier = axes::barrier.of(parts_.planned);
    Duration in_calls{};
    const Duration start = net.now();
    // Only the call lies between the two reads of the clock. All else counts as `barrier_time`.
    for (std::size_t call = 0; call < count; ++call) {
      const auto& issue = operation_.next_issues(1).front();
      const Duration before = net.now();
      co_await net.perform(issue);
      const Duration lap = net.now() - before;
      if (barrier == axes::Barrier::native) line_up(together);
      if (barrier == axes::Barrier::portable) co_await portable::run(together, op::Barrier{});
      in_calls += lap;
      if (!laps.empty()) laps[call] = seconds(lap) - clock_cost;
    }
    const auto calls = static_cast<double>(count);
    reading.elapsed = seconds(net.now() - start);
    reading.time = seconds(in_calls) / calls - clock_cost;
    const double with_barrier = reading.elapsed / calls - 2 * clock_cost;
    reading.set(time_with_barrier, with_barrier);
    reading.set(barrier_time, with_barrier - reading.time);
  }

  /// Each call starts at a common instant, and takes until its last rank is done.
  Task in_rounds(std::size_t count, std::span<double> laps, Reading& reading) {
    Net& net = net_;
    RoundTotals totals(count, laps, net.job().clock().cost, net.now());
    rounds_->meet();
    while (!totals.are_complete()) {
      if (parts_.before_use()) rounds_->meet();
      const auto& issue = operation_.next_issues(1).front();
      rounds_->wait();
      co_await net.perform(issue);
      totals.add(rounds_->finish(net.now()));
    }
    reading = totals.reading(net.now(), rounds_->clock_error(), rounds_->has_given_up());
  }

  PatternParts& parts_;
  Net& net_;
  BoundOperation<B> operation_;
  Window<Net> window_;
  std::optional<ClockRounds<Net>> rounds_;
};

struct Entry : TestEntry {
  static constexpr const char* name = "latency";
  static constexpr bool is_pattern = true;
  static Test test();

  template <Implementation I, class Op, Transport T>
  static CaseKernelFactory kernels() {
    return kernels_for<Latency, I, Op, T>(pattern_info);
  }
};

}  // namespace wirelap::detail::latency_test
