#pragma once

#include <any>
#include <map>
#include <optional>
#include <string>
#include <wirelap/measure/case_kernel.hpp>
#include <wirelap/results/facts.hpp>

namespace wirelap::detail {

struct Stretch {
  Duration start{};
  Duration end{};
};

/// Seconds that a case has had so far.
struct TimeSpent {
  double total = 0;
  double agreeing = 0;  ///< The part of `total` spent on agreeing whether to stop.
};

/// All that is known of a case, as plain data. It outlives the case's kernel: a new kernel goes on
/// from here, without another pilot, and a row is made from this alone.
struct CaseState {
  Status status = Status::ok;
  Reason reason{};
  std::optional<CaseTraits> traits{};  ///< Empty if no kernel could be made.

  bool prepared = false;  ///< The data has been checked, and the kernel calibrated.
  std::optional<bool> verified{};
  std::any fitting{};  ///< The state of `CaseKernel::fit_step`.
  std::any calibration{};
  std::size_t allocations = 0;  ///< Its back end's `MemoryHistory::allocations` in the last pass.

  std::size_t operations = 0;             ///< All that have run, timed or not.
  std::size_t checked = 0;                ///< The operations whose data a check has seen.
  double time_to_check = 0;               ///< Seconds that further checks may still take.
  std::optional<double> cost_of_check{};  ///< Seconds to fill, run and check a step.
  /// Untimed operations after fresh data, where a fixed warm-up leaves a sample no lead-in.
  std::size_t settling = 0;

  /// Below 1 if the iterations that were asked for would outlast `Sampling::longest_batch`.
  double count_scale = 1;

  // The pilot's choices; zero until it has run.
  std::size_t iterations = 0;  ///< Timed operations in a sample.
  std::size_t lead_in = 0;     ///< Untimed operations before each sample, to refill the caches.
  std::size_t rounds = 0;      ///< Samples to take, in all passes together.
  std::size_t laps = 0;        ///< Operations to time singly, in all passes together.
  double cost = 0;             ///< Seconds that one sample takes, with all that surrounds it.

  std::vector<Stretch> passes{};  ///< When each pass was sampled, by this rank's clock.
  std::map<double, std::size_t> lap_counts{};  ///< How many single operations took each time.
  TimeSpent spent{};                           ///< Only a soak keeps this.

  Samples own{};       ///< This rank's samples.
  Samples slowest{};   ///< Each sample's maximum over the ranks.
  Samples mean{};      ///< Each sample's mean over the ranks.
  Series mean_time{};  ///< The mean of `time` over the ranks that took one.
  Metrics extras{};    ///< Figures that come from the way of sampling, such as percentiles.
  std::optional<DevicePath> device_path{};  ///< Empty for a case in host memory.

  [[nodiscard]] bool ok() const { return status == Status::ok; }
};

}  // namespace wirelap::detail
