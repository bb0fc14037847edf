#pragma once

// The first release's form of a kernel, with numbered lanes. New code derives from `CaseKernel`.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include <wirelap/measure/backend.hpp>
#include <wirelap/measure/plan.hpp>
#include <wirelap/measure/statistics.hpp>

namespace wirelap {

/// One rank's reading of one batch.
struct Timing {
  static constexpr std::size_t lane_count = 6;
  /// In a lane that this rank does not time. It loses every maximum.
  static constexpr double none = -std::numeric_limits<double>::infinity();

  double elapsed = 0;  ///< Seconds for the whole batch.
  /// Seconds for one operation. Lane 0 is `time`; a kernel gives the others their meaning.
  std::array<double, lane_count> lanes{none, none, none, none, none, none};
};

/// By lane, then by round.
using Lanes = std::array<std::vector<double>, Timing::lane_count>;

/// A prepared case. Types are erased here, once per batch, so that the sampler, the outputs and
/// the fixtures know no particular benchmark.
///
/// The constructor communicates with nobody, and may throw `Unsupported`. All ranks call
/// `allocate`, `fill`, `end_checks`, `calibrate` and `run` together.
class Kernel {
 public:
  Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel() = default;

  virtual void allocate() {}

  /// Writes the data of `pass`, and spoils the places where it should arrive. With `to_check`, the
  /// next `run` is of one step, and `check` follows it.
  virtual void fill(std::uint64_t /*pass*/, bool /*to_check*/) {}
  /// What is wrong with the data that this rank received, if anything.
  virtual std::optional<std::string> check() { return std::nullopt; }

  /// Follows the checked passes, and comes before the warm-up.
  virtual void end_checks() {}
  /// Fixes whatever depends on the warm operation's speed. A blocking case gets its nonblocking
  /// twin, calibrated already, where the group has one.
  virtual void calibrate(const Kernel* /*like*/) {}

  /// Lines the ranks up and times `iterations` operations. Nothing is in flight afterwards.
  /// Each operation's own time goes to `laps`, where that is not empty.
  virtual Timing run(std::size_t iterations, std::span<double> laps) = 0;

  /// Adds the metrics beside `time`. Each lane holds the slowest rank's values, or their mean.
  virtual void report(const Lanes& /*slowest*/, const Lanes& /*mean*/, Row& /*row*/) const {}
  /// This rank's entry in `per_rank`; an empty one is left out.
  [[nodiscard]] virtual Metrics report_rank(const Lanes& own) const {
    Metric time = time_metric(own[0]);
    return time.value ? Metrics{{"time", std::move(time)}} : Metrics{};
  }

  /// What the sampler needs to know. It is the same on every rank, but for `peer`.
  struct Traits {
    std::size_t step = 1;  ///< The pilot chooses multiples of this many iterations.
    std::optional<std::size_t> iterations{};  ///< A count that the case itself fixes.
    int passes = 0;                           ///< Checked passes to make; none where no data moves.
    bool arrives_late = false;  ///< Data may land after `run`, so a failed check is retried.
    std::optional<int> peer{};  ///< The one rank that this rank waits for.
    Fields resolved{};
    std::vector<std::string> warnings{};
  };
  [[nodiscard]] const Traits& traits() const { return traits_; }

 protected:
  Traits traits_;
};

using KernelFactory = std::function<std::unique_ptr<Kernel>(Backend&, const Case&)>;

/// Builds `K` from the open back end, the case and `arguments`.
template <Transport T, class K, class... Arguments>
KernelFactory kernel_factory(Arguments... arguments) {
  return [=](Backend& backend, const Case& planned) -> std::unique_ptr<Kernel> {
    return std::make_unique<K>(static_cast<BackendOf<T>&>(backend), planned, arguments...);
  };
}

}  // namespace wirelap
