#pragma once

#include <optional>
#include <wirelap/measure/common_start.hpp>

namespace wirelap::detail {

struct RoundTimes {
  Duration all;    ///< From the last start to the last end, of the ranks that start together.
  Duration group;  ///< The same within this rank's group.
  Duration own;    ///< From this rank's start to its end.
};

/// Times *rounds*: all ranks start at one instant, and the time runs until the last is done. A
/// round in which a rank starts late is *void*, and is to be repeated.
template <Messaging Net>
class ClockRounds {
 public:
  /// The ranks of `together` start at once. `group` is those among them that this rank works with.
  /// This rank is to start `delay` after the common instant.
  ClockRounds(Net& together, Net& group, Backend& backend, Duration delay)
      : net_(together),
        group_(group),
        clock_(together.job().common_clock()),
        start_(together, backend),
        delay_(delay) {}

  /// All of the job's ranks call this before a batch.
  void synchronize() { start_.synchronize(); }

  /// Agrees on the next start. `finish` does too, so this is for after a pause. Collective.
  void meet() {
    if (usual_lead_ == Duration{}) {
      start_.calibrate();
      usual_lead_ = start_.lead;
    }
    due_ = start_.agree();
  }

  /// Returns when this rank is to start.
  [[gnu::noinline]] void wait() {
    heard_ = net_.now();
    const Pulse& pulse = net_.job().pulse();
    if constexpr (!Simulated<typename Net::TransportType>) {
      while (pulse.yields() && net_.now() < due_ + delay_) pulse.relax();
    }
    began_ = compute_until(net_, due_ + delay_);
  }

  /// Ends the round, which this rank finished at `ended`. Returns nothing if it is void.
  /// Collective.
  std::optional<RoundTimes> finish(Duration ended) {
    // A rank that is done stays quiet for as long as the others need, or it would slow them down.
    start_.poll_until(due_ + shortest_.value_or(Duration{}));
    std::array values{ended - due_, delay_, lateness(), heard_ - due_ - delay_, Duration{}};
    const auto& [end, last_start, late, missed_by, now] = values;
    if (&group_ != &net_) start_.take_largest(group_, values);
    const Duration of_group = end - last_start;
    values.back() = clock_.to_common(net_.now());
    start_.take_largest(net_, values);

    const RoundTimes times{end - last_start, &group_ != &net_ ? of_group : end - last_start,
                           ended - due_ - delay_};
    shortest_ = std::min(end, shortest_.value_or(end));
    start_.lead = missed_by > Duration{} ? std::min(start_.lead * 3 / 2, longest_lead)
                                         : std::max(start_.lead * 15 / 16, usual_lead_);
    due_ = clock_.to_own(now + start_.lead);
    if (has_given_up()) return times;
    voids_on_end_ = late > times.all / parts_of_tolerance ? voids_on_end_ + 1 : 0;
    return voids_on_end_ == 0 ? std::optional(times) : std::nullopt;
  }

  /// So many rounds on end were void that no more are repeated. The times are then worth nothing.
  [[nodiscard]] bool has_given_up() const { return voids_on_end_ >= most_voids_on_end; }
  [[nodiscard]] Duration clock_error() const { return clock_.error_at(net_.now()); }

 private:
  /// A rank is late if it starts over 2% of the round's time after its instant.
  static constexpr int parts_of_tolerance = 50;
  static constexpr int most_voids_on_end = 200;
  static constexpr Duration longest_lead = std::chrono::milliseconds(50);

  /// A spinning rank sees its instant only to within a few reads of the clock. Where ranks share
  /// cores, some must wait for theirs, and only one that hears of the start too late is late.
  [[nodiscard]] Duration lateness() const {
    const ClockQuality clock = net_.job().clock();
    const std::chrono::duration<double> grain(4 * std::max(clock.cost, clock.resolution));
    return (net_.job().placement().oversubscribed ? heard_ : began_) - due_ - delay_ -
           std::chrono::ceil<Duration>(grain);
  }

  Net& net_;
  Net& group_;
  const CommonClock& clock_;
  CommonStart<Net> start_;
  Duration delay_;
  Duration usual_lead_{};
  Duration due_{};    ///< The round's common instant, by this rank's clock.
  Duration heard_{};  ///< When this rank knew of that.
  Duration began_{};
  std::optional<Duration> shortest_;  ///< From the instant to the last end, of any round so far.
  int voids_on_end_ = 0;
};

}  // namespace wirelap::detail
