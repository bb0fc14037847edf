// Which operations have their data checked, where not all do.

#include <algorithm>
#include <cmath>

#include "measure/policies.hpp"

namespace wirelap {
namespace {

/// So many steps are checked on end, which finds a fault in one of so many operations.
constexpr std::size_t steps_on_end = 25;
/// A step may also take messages without data, and a recurring fault could always hit one of those.
/// The agreement between two runs of steps shifts such a count, and there are five such runs.
constexpr std::size_t fewest_small_operations = 5 * steps_on_end;
constexpr std::size_t largest_small_message = 4096;
/// Before a step's cost has been measured: filling and checking each take about as long as it does.
constexpr double cost_over_step = 3;

/// The steps that a case's last pass checks whatever they cost.
std::size_t fewest_steps(const ActiveCase& active) {
  // Two faults can undo each other in data that is sent on, but not within a single step.
  const std::size_t fewest = active.traits().relays_data ? 1 : 0;
  if (active.largest_message.value_or(SIZE_MAX) > largest_small_message) return fewest;
  const std::size_t operations = std::min(fewest_small_operations, active.state.operations / 4);
  return std::max(fewest, (operations + active.checked_step() - 1) / active.checked_step());
}

bool is_spot_checked(const ActiveCase& active) {
  return active.state.verified == true && !active.checks_all;
}

}  // namespace

void verify(Batches& batches, ActiveCase& active) {
  for (int check = 0; check < active.traits().checks && active.state.ok(); ++check)
    batches.run_checked_step(active);
}

std::size_t fill_for_batch(Batches& batches, ActiveCase& active, std::size_t iterations) {
  if (!is_spot_checked(active)) return 0;
  const CaseState& state = active.state;
  const std::size_t seen =
      batches.fill_for_batches(active, state.settling + state.lead_in + iterations);
  active.has_unchecked_batch = seen == 0;
  if (seen > 0 && state.settling > 0) batches.run(active, state.settling);
  return seen;
}

void check_further(Batches& batches, ActiveCase& active, double time, bool is_last_pass) {
  if (!is_spot_checked(active)) return;
  CaseState& state = active.state;
  const auto steps_in = [&](std::size_t operations) {
    return static_cast<double>(operations) / static_cast<double>(active.checked_step());
  };
  state.time_to_check += share_to_check * time;
  const auto fewest = static_cast<double>(std::max<std::size_t>(
      is_last_pass ? fewest_steps(active) : 0, active.has_unchecked_batch ? 1 : 0));
  const double most = std::ceil(steps_in(state.operations));
  double done = 0;
  while (state.ok()) {
    const double each = state.cost_of_check.value_or(cost_over_step * state.cost /
                                                     steps_in(state.iterations + state.lead_in));
    double fitting = each > 0 ? std::min(state.time_to_check / each, most - done) : 0;
    if (!state.cost_of_check) fitting = std::min(fitting, 1.0);
    const std::size_t steps =
        std::min(steps_on_end, batches.count_of_rank0(std::max(fitting, fewest - done)));
    if (steps == 0) break;
    const Duration start = batches.job().now();
    for (std::size_t step = 0; step < steps && state.ok(); ++step) batches.run_checked_step(active);
    const double taken = seconds(batches.job().now() - start);
    state.time_to_check -= taken;
    // The cheapest counts, so that one stall does not end the checks of all later passes.
    state.cost_of_check =
        std::min(state.cost_of_check.value_or(HUGE_VAL), taken / static_cast<double>(steps));
    done += static_cast<double>(steps);
  }
}

}  // namespace wirelap
