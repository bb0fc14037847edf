#pragma once

// The mechanism of sampling. What to run, how often and in which order is decided in policies.hpp.

#include <memory>
#include <optional>
#include <span>
#include <wirelap/job/job.hpp>
#include <wirelap/measure/plan.hpp>

#include "measure/case_state.hpp"

namespace wirelap {

using detail::CaseState;

/// A case and the kernel that runs it at present.
struct ActiveCase {
  CaseKey key;
  CaseState& state;
  std::unique_ptr<CaseKernel> kernel;
  /// Cases with the same number must do the same work, and so share one calibration.
  std::size_t calibration_group = 0;
  bool shares_memory = false;  ///< The buffers are shared with the other cases of the back end.
  bool has_new_memory = true;  ///< Some rank has allocated memory since the case's last pass.
  bool checks_all = false;     ///< Every step is filled, run and checked by itself.
  std::optional<std::size_t> largest_message{};  ///< In bytes. Empty for a case without a size.
  std::size_t unchecked = 0;                     ///< Operations since the last fill or check.
  bool has_unchecked_batch = false;  ///< What a batch of this pass left could not be checked.
  std::string name = key.text();     ///< For messages.

  [[nodiscard]] const CaseTraits& traits() const { return *state.traits; }
  /// The operations in a run that is checked by itself.
  [[nodiscard]] std::size_t checked_step() const {
    return traits().relays_data ? 1 : traits().step;
  }
};

using ActiveCases = std::span<ActiveCase* const>;

/// Each time's mean over the ranks that took it. Collective.
Series mean_over_timed_ranks(Job& job, Series times);

/// Runs batches on all ranks, and keeps the ranks' counts and samples in agreement.
class Batches {
 public:
  /// Collective, like every call but `record`.
  explicit Batches(Job& job);

  [[nodiscard]] Job& job() const { return job_; }
  /// Seconds that a batch must last for the clock's own cost not to matter.
  [[nodiscard]] double shortest() const { return shortest_; }

  /// Gets a case as soon as it has failed on wrong data, since the run may not outlast its group.
  std::function<void(const ActiveCase&)> on_wrong_data;

  /// Calls `CaseKernel::fit_step`, and takes over the traits.
  void fit_step(ActiveCase& active);
  /// Gives the kernel fresh data.
  void fill(ActiveCase& active, bool to_check);
  /// Calls `CaseKernel::fill_for_batches`, and returns its count.
  std::size_t fill_for_batches(ActiveCase& active, std::size_t iterations);
  /// Checks the data of the last `seen` operations, or of all that relayed it. A barrier must come
  /// first. Wrong data fails the case.
  void check(ActiveCase& active, std::size_t seen);
  /// Fills, runs one step, and checks.
  Reading run_checked_step(ActiveCase& active, std::span<double> laps = {});
  /// The function for `CaseKernel::check_within`.
  void check_and_fill(ActiveCase& active);

  /// Runs one batch. A barrier of the job must follow before another kernel runs. If the case
  /// checks all data, the reading is the mean of whole steps, and its `elapsed` includes their
  /// checks.
  Reading run_here(ActiveCase& active, std::size_t iterations, std::span<double> laps = {});
  /// Runs one batch and a barrier. Returns the slowest rank's elapsed seconds.
  double run(ActiveCase& active, std::size_t iterations, std::span<double> laps = {});

  /// Adds `reading` to this rank's samples.
  static void record(CaseState& state, const Reading& reading);
  /// Makes a pass of the samples since the last call, and updates their maxima and means over the
  /// ranks.
  void end_pass(CaseState& state);
  /// Rank 0's `count`, on every rank.
  std::size_t count_of_rank0(double count);

  /// The case whose kernel ran last: the one to blame for an exception.
  [[nodiscard]] const ActiveCase* current() const { return current_; }
  void forget_current() { current_ = nullptr; }

 private:
  void set_current(const ActiveCase& active);
  Reading run_kernel(ActiveCase& active, std::size_t iterations, std::span<double> laps);

  Job& job_;
  double shortest_;
  std::uint64_t seed_ = 0;
  const ActiveCase* current_ = nullptr;
};

}  // namespace wirelap
