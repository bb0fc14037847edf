#pragma once

// A kernel is the code that runs one case: it owns the buffers, and times batches of operations.

#include <any>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>
#include <wirelap/error.hpp>
#include <wirelap/job/clock.hpp>
#include <wirelap/results/statistics.hpp>

namespace wirelap {

/// What one rank measured in one batch.
class Reading {
 public:
  /// The time of a rank that measures nothing. Any real time is larger, so a maximum ignores it.
  static constexpr double not_timed = -std::numeric_limits<double>::infinity();

  Reading() = default;
  /// The reading for `operations` operations that took `batch` in all.
  Reading(Duration batch, double operations)
      : elapsed(seconds(batch)), time(elapsed / operations) {}

  double elapsed = 0;       ///< Seconds for the whole batch.
  double time = not_timed;  ///< Seconds for one operation.

  /// Sets the value of one of `CaseTraits::series`. The name is not copied, so give a literal.
  void set(std::string_view series, double value) {
    std::size_t at = 0;
    while (at < count_ && others_[at].first != series) ++at;
    if (at == others_.size()) throw std::logic_error("a reading holds at most eight series");
    others_[at] = {series, value};
    if (at == count_) ++count_;
  }
  [[nodiscard]] double get(std::string_view series) const {
    for (const auto& [name, value] : others()) {
      if (name == series) return value;
    }
    return not_timed;
  }
  [[nodiscard]] std::span<const std::pair<std::string_view, double>> others() const {
    return {others_.data(), count_};
  }

 private:
  std::array<std::pair<std::string_view, double>, 8> others_{};
  std::size_t count_ = 0;
};

/// A value for each batch: under "time", and under each of `CaseTraits::series`.
using Samples = std::map<std::string, Series, std::less<>>;

/// What the sampler needs to know of a case. It is the same on every rank, but for `peer`. It
/// outlives the kernel, so its functions capture values, and never the kernel.
struct CaseTraits {
  std::size_t step = 1;           ///< The pilot chooses multiples of this many iterations.
  bool takes_part_steps = false;  ///< A warm-up may have fewer iterations than a step.
  std::optional<std::size_t> iterations{};  ///< A count that the case itself fixes.
  /// The time of a step, where `fit_step` found it too long for the usual sampling. The case then
  /// has no pilot, and its group takes a few samples in one pass.
  std::optional<Duration> long_step{};
  int checks = 1;             ///< How often to fill, run a step and check; 0 if no data moves.
  bool arrives_late = false;  ///< Data may land after `run`, so a failed check is retried.
  /// Every iteration delivers the same data to the same buffers, so `check` holds after a batch.
  bool repeats_data = false;
  /// Every iteration sends on what the last one received, so `check` covers all since the `fill`.
  /// A run to check is then of one iteration, and not of a step.
  bool relays_data = false;
  std::optional<int> peer{};  ///< The one rank that this rank waits for, for a timeout's message.
  std::vector<std::string> series{};  ///< What a `Reading` holds beside `time`; at most eight.
  Fields resolved{};
  std::vector<Warning> warnings{};

  /// This rank's entry in `per_rank`, from its own samples. An empty one is left out.
  std::function<Metrics(const Samples& own)> rank_metrics = time_only;
  /// Adds the metrics beside `time`, from the slowest rank's value in each batch, or the mean one.
  std::function<void(const Samples& slowest, const Samples& mean, Row& row)> row_metrics{};

  /// The default `rank_metrics`: the metric `time`, or nothing on a rank that took no time.
  static Metrics time_only(const Samples& own) {
    Metric time = time_metric(own.at("time"));
    return time.value ? Metrics{{"time", std::move(time)}} : Metrics{};
  }
};

/// The code that runs one case. The constructor must not communicate; it and `allocate` may throw
/// `Unsupported`. All ranks call each of the other members together. Each pass makes a new kernel,
/// whose data is checked after its timed batches, and in the first pass before them too.
class CaseKernel {
 public:
  CaseKernel() = default;
  CaseKernel(const CaseKernel&) = delete;
  CaseKernel& operator=(const CaseKernel&) = delete;
  virtual ~CaseKernel() = default;

  virtual void allocate() {}
  [[nodiscard]] virtual CaseTraits traits() const { return {}; }
  /// May time the link, and shorten the step to suit it. What the first pass's kernel keeps in
  /// `fitting`, those of later passes are to use. Returns whether the traits have changed.
  virtual bool fit_step(std::any& /*fitting*/) { return false; }

  /// Writes data that depends on `seed`, and other data where it should arrive. With `to_check`,
  /// the next `run` is of one step, and `check` follows it.
  virtual void fill(std::uint64_t /*seed*/, bool /*to_check*/) {}
  /// Like `fill`, before timed batches of `iterations` in all, which `check` then follows. Returns
  /// how many operations' data that check will see, or 0 if there can be none; the same on all
  /// ranks.
  virtual std::size_t fill_for_batches(std::uint64_t seed, std::size_t /*iterations*/) {
    if (!traits().repeats_data) return 0;
    fill(seed, false);
    return 1;
  }
  /// What is wrong with the data that this rank received, if anything.
  virtual std::optional<std::string> check() {
    throw std::logic_error("a kernel must override `check`, or say `checks = 0` in its traits");
  }
  /// Called between a step that was checked and a batch that is not.
  virtual void end_checks() {}
  /// A kernel that overwrites data within a step that is checked, or in `calibrate` under
  /// `--verify-all`, first calls `check_and_fill` on all ranks, outside its timing.
  virtual void check_within(const std::function<void()>& /*check_and_fill*/) {}

  /// Fixes whatever depends on the warm operation's speed, and keeps that in `calibration`. A value
  /// that is there already is to be used: it is from an earlier kernel of this case, or from the
  /// case in the other mode.
  virtual void calibrate(std::any& /*calibration*/) {}

  /// Lines the ranks up and times `iterations` operations. Nothing is in flight afterwards.
  /// Each operation's own time goes to `laps`, where that is not empty.
  virtual Reading run(std::size_t iterations, std::span<double> laps) = 0;
};

}  // namespace wirelap
