#pragma once

// model: the sizes at which a link changes its protocol, called switches, and LogGP between them.
// The search is in search.cpp, and the fit in fit.cpp.
// docs/reference/tests/model.md has the definition.

#include <wirelap/coro/window.hpp>
#include <wirelap/suites/line_up.hpp>
#include <wirelap/suites/operations/pairs.hpp>
#include <wirelap/suites/parts/bound_operation.hpp>
#include <wirelap/suites/parts/stopwatch.hpp>
#include <wirelap/suites/parts/test_entry.hpp>

#include "axes.hpp"

namespace wirelap::detail::model_test {

inline constexpr std::size_t burst_sends = 10;

/// A series: 1 where a send did not end until its receive was posted, and otherwise 0.
inline constexpr const char* send_waits = "send_waits";

extern const PatternInfo pattern_info;

/// Whether rows with this purpose serve the search for switches, and not a fit.
inline bool is_searching(Purpose own) { return own < Purpose::single; }

inline std::size_t sends_in_round_trip(Purpose own) {
  return own == Purpose::burst || own == Purpose::spaced ? burst_sends : 1;
}

/// The sends of a round trip share one slot, unless all their data is to be checked.
inline std::size_t slots_for(const Case& planned) {
  return axes::verify_all.of(planned) ? sends_in_round_trip(purpose.of(planned)) : 1;
}

/// Times round trips of one or more sends and one reply. `time` is half a round trip, not counting
/// the pauses between sends.
template <class B>
class RoundTrips final : public Pattern {
  using Net = Network<typename B::TransportType>;

 public:
  RoundTrips(PatternParts& parts, const B& binder)
      : parts_(parts),
        net_(parts.net<typename B::TransportType>()),
        operation_(parts, binder),
        window_(net_),
        purpose_(purpose.of(parts.planned)),
        checks_all_(axes::verify_all.of(parts.planned)) {}

  void calibrate(std::any& calibration, Fields& /*resolved*/) override {
    if (!calibration.has_value()) {
      // A pause must outlast the gap between two sends, or it would measure that gap.
      const Duration one = usual_round_trip(1);
      calibration = purpose_ == Purpose::spaced ? std::max(one, usual_round_trip(2)) : one;
    }
    round_trip_ = std::any_cast<Duration>(calibration);
  }

  Reading run(std::size_t iterations, std::span<double> /*laps*/) override {
    Reading reading = time_round_trips(iterations, sends_in_round_trip(purpose_),
                                       purpose_ == Purpose::spaced ? round_trip_ : Duration{});
    if (!is_searching(purpose_) || round_trip_ == Duration{}) return reading;
    if (checks_all_) parts_.before_use();
    if (parts_.roles.idle()) return reading;
    net_.run(parts_.roles.leads ? send_early(reading) : receive_late());
    use_other_slots(1, 0);
    return reading;
  }

 private:
  // The receive is posted `lateness` round trips late, and a send that takes over `least_wait`
  // round trips has waited for it. A send that need not wait ends within one.
  static constexpr int lateness = 8;
  static constexpr int least_wait = 5;

  Reading time_round_trips(std::size_t count, std::size_t sends, Duration pause) {
    if (checks_all_) parts_.before_use();
    adopt_mode(net_, parts_.planned.key);
    line_up(net_);
    Reading reading;
    if (parts_.roles.idle()) return reading;
    net_.run(parts_.roles.leads ? ask(count, sends, pause, reading) : reply(count, sends));
    use_other_slots(sends, 1);
    return reading;
  }

  /// A check expects data in every slot on both ranks, so this sends what the timed code has not.
  void use_other_slots(std::size_t asked, std::size_t replied) {
    if (!checks_all_) return;
    net_.run(move_slots(asked, parts_.roles.leads));
    net_.run(move_slots(replied, !parts_.roles.leads));
  }

  Task move_slots(std::size_t first, bool sends) {
    for (std::size_t slot = first; slot < parts_.slots.size(); ++slot) {
      if (sends) co_await net_.perform(operation_.issue(slot));
      if (!sends) co_await net_.perform(operation_.arrival(slot));
    }
  }

  Duration usual_round_trip(std::size_t sends) {
    std::array<double, 5> halves{};
    for (double& half : halves)
      half = net_.job().max(time_round_trips(checks_all_ ? 1 : 2, sends, {}).time);
    return Duration(static_cast<Duration::rep>(2e9 * median(halves)));
  }

  Task ask(std::size_t count, std::size_t sends, Duration pause, Reading& reading) {
    Net& net = net_;
    co_await net.receive(parts_.roles.site.peer, no_data, signal_tag);
    double paused = 0;
    const std::size_t stride = checks_all_ ? 1 : 0;
    const Stopwatch watch(net, 0.5);
    for (std::size_t round = 0; round < count; ++round) {
      window_.announce(operation_.arrival());
      for (std::size_t sent = 0; sent < sends; ++sent) {
        if (sent > 0 && pause > Duration{}) {
          const Duration start = net.now();
          paused += seconds(compute_until(net, start + pause) - start) + net.job().clock().cost;
        }
        co_await net.perform(operation_.issue((sends - 1 - sent) * stride));
      }
      co_await window_.receive(operation_.arrival());
    }
    reading = watch.stop(count);
    reading.time -= paused / 2 / static_cast<double>(count);
  }

  // Where all data is checked, `count` is 1, and the sends take the slots from the last to the
  // first.
  Task reply(std::size_t count, std::size_t sends) {
    const std::size_t stride = checks_all_ ? 1 : 0;
    window_.announce(operation_.arrival((sends - 1) * stride));
    co_await net_.send(parts_.roles.site.peer, no_data, signal_tag);
    for (std::size_t left = count * sends; left-- > 0;) {
      co_await window_.receive(operation_.arrival(left * stride));
      if (left > 0) window_.announce(operation_.arrival((left - 1) * stride));
      if (left % sends == 0) co_await net_.perform(operation_.issue());
    }
  }

  // The next two coroutines measure `send_waits`. Eager and rendezvous sends can be equally fast at
  // the size where one takes over, but only a rendezvous send waits for a late receiver.

  Task send_early(Reading& reading) {
    co_await net_.receive(parts_.roles.site.peer, no_data, signal_tag);
    const Duration start = net_.now();
    co_await net_.perform(operation_.issue());
    reading.set(send_waits, net_.now() - start > least_wait * round_trip_ ? 1 : 0);
    reading.elapsed += seconds(lateness * round_trip_);
  }

  Task receive_late() {
    co_await net_.send(parts_.roles.site.peer, no_data, signal_tag);
    // Poll meanwhile, since an eager send may need the receiver's library to hand a buffer back.
    for (const Duration due = net_.now() + lateness * round_trip_; net_.now() < due;) {
      net_.poll();
      net_.job().pulse().relax();
      compute_until(net_, net_.now() + round_trip_ / 16 + Duration(1));
    }
    co_await net_.perform(operation_.arrival());
  }

  PatternParts& parts_;
  Net& net_;
  BoundOperation<B> operation_;
  Window<Net> window_;
  Purpose purpose_;
  bool checks_all_;
  Duration round_trip_{};  ///< Zero until `calibrate` has run.
};

/// Sizes that are to be sampled in turn with each other, on one link.
struct Trial {
  std::string link{};  ///< From `link_of`.
  Purpose kind = Purpose::curve;
  std::uint64_t number = 0;
  std::vector<std::uint64_t> sizes{};
};

// plan.cpp

/// Returns a text that identifies the case's link: its back end, mode and pair, but not its size.
std::string link_of(CaseKey key);
/// Serializes `trials`, so that `next_trials` can hand them to `plan` on every rank.
std::string pack_trials(const std::vector<Trial>& trials);
std::vector<Group> plan(const PlanRequest& request);

// search.cpp

enum class Edge : unsigned char { smooth, unsettled, jumps };

/// Whether the protocol changes between the two rows of an `edge` trial.
Edge judge_edge(const Row& below, const Row& at);
/// Returns the packed trials to measure next: narrower steps, then the fits, and then nothing.
std::string next_trials(std::span<const Row> measured);

// fit.cpp

/// Returns the sizes to measure for a fit from `first` to `last`. Every second size is held out, to
/// test the fit.
std::vector<std::uint64_t> sizes_to_fit(std::uint64_t first, std::uint64_t last);
/// Replaces the rows of the trials with a row for each switch and each fit. The curve's rows stay.
void draw_conclusions(std::vector<Row>& rows);

// view.cpp

View view();

struct Entry : TestEntry {
  static constexpr const char* name = "model";
  static Test test();

  template <Transport T>
  static void add_kernels(Registry& registry) {
    registry.add_kernel(
        T::family, name, "send", "",
        kernels_for<RoundTrips, Implementation::native, operations::Send, T>(pattern_info));
  }
};

}  // namespace wirelap::detail::model_test
