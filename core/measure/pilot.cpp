// The pilot: batches that are thrown away, and that fix the counts for the real ones.

#include <algorithm>
#include <cmath>
#include <wirelap/transport/pages.hpp>

#include "measure/policies.hpp"

namespace wirelap {
namespace {

constexpr double batches_per_cap = 120;
constexpr double longest_batch = 0.02;
constexpr std::size_t fewest_rounds = 10;
/// With fewer rounds than this, a pass cannot show its own noise.
constexpr std::size_t wanted_in_pass = 3;
constexpr std::size_t most_rounds = 10'000;
constexpr std::size_t pilot_rounds = 8;
/// The share of the time cap that is planned where there are several passes. The rest is for each
/// pass's set-up, and for passes that are slower than the pilot.
constexpr double share_planned = 2.0 / 3;

// Where steps are long, a case takes the six samples that an interval needs, unless they would
// overrun its time fivefold.
constexpr std::size_t fewest_hurried_rounds = 3;
constexpr std::size_t most_hurried_rounds = 6;
constexpr double most_overrun = 5;

double cost_of(const ActiveCase* active) { return active->state.cost; }

/// Rounds for the median's 95% interval to come within `precision`, going by the pilot's spread.
double rounds_for(std::span<const double> pilot, double precision) {
  const double middle = median(pilot);
  std::vector<double> deviations;
  for (const double value : pilot) deviations.push_back(std::abs(value - middle));
  std::ranges::sort(deviations);
  // The spread is the second largest deviation: one stall should not add rounds, and a median would
  // miss a spread that a short pilot has only begun to show.
  const double spread = deviations[deviations.size() - 2] / middle;
  constexpr double median_error = 1.96 * 1.253;
  constexpr double margin = 4;  // Allows for drift, which a pilot is too short to see.
  const double rounds = margin * std::pow(median_error * spread / precision, 2);
  return std::isfinite(rounds) ? rounds : most_rounds;
}

}  // namespace

void limit_batch(Batches& batches, ActiveCase& active, const Sampling& sampling) {
  if (!sampling.longest_batch || !sampling.iterations) return;
  const double longest = seconds(*sampling.longest_batch);
  const std::size_t step = active.traits().step;
  const double steps = static_cast<double>(*sampling.iterations) / static_cast<double>(step);
  double each = batches.run(active, step);
  if (each * steps <= longest) return;
  // A single step may have met a stall, and bears a batch's whole start-up cost, so a longer trial
  // follows.
  const std::size_t trial = batches.count_of_rank0(std::max(1.0, longest / 10 / each));
  each = std::min(each, batches.run(active, trial * step) / static_cast<double>(trial));
  active.state.count_scale = std::min(1.0, longest / each / steps);
}

std::size_t affordable(const ActiveCase& active, std::size_t count) {
  if (active.state.count_scale >= 1 || count == 0) return count;
  const std::size_t step = active.traits().step;
  const auto share =
      static_cast<std::size_t>(static_cast<double>(count) * active.state.count_scale);
  return std::max(step, share / step * step);
}

void size_batch(Batches& batches, ActiveCase& active, const Sampling& sampling) {
  const CaseTraits& traits = active.traits();
  const std::optional<std::size_t> fixed =
      traits.iterations ? traits.iterations : sampling.iterations;
  const double wanted =
      std::max({2 * batches.shortest(), seconds(sampling.shortest_batch),
                std::min(longest_batch, seconds(sampling.time) / batches_per_cap)});
  std::size_t& iterations = active.state.iterations;
  iterations = fixed ? affordable(active, *fixed) : traits.step;
  if (traits.long_step) {
    active.state.cost = seconds(*traits.long_step);
    return;
  }
  double elapsed = 0;
  for (bool confirming = false; !fixed || !sampling.samples || !sampling.warmup;) {
    const double before = std::exchange(elapsed, batches.run(active, iterations));
    if (confirming) elapsed = std::min(elapsed, before);
    if (fixed || (confirming && elapsed >= 0.7 * wanted)) break;
    // A stall can make a short batch look long enough, so a second one has to agree.
    confirming = elapsed >= 0.7 * wanted;
    if (confirming) continue;
    const double growth = std::min(wanted / elapsed, 30.0);
    iterations = round_up(
        batches.count_of_rank0(std::ceil(static_cast<double>(iterations) * growth)), traits.step);
  }
  active.state.cost = elapsed;
  if (sampling.warmup) return;
  const double step_time =
      elapsed * static_cast<double>(traits.step) / static_cast<double>(iterations);
  const std::size_t steps =
      std::min(steps_to_settle, batches.count_of_rank0(seconds(sampling.time) / 8 / step_time));
  active.state.lead_in = std::max(iterations / 10 / traits.step, steps) * traits.step;
}

bool is_hurried(ActiveCases cases, const Sampling& sampling) {
  return !sampling.samples && std::ranges::any_of(cases, [](const ActiveCase* active) {
    return active->traits().long_step.has_value();
  });
}

std::size_t choose_rounds(Batches& batches, ActiveCases cases, const Sampling& sampling,
                          std::size_t passes) {
  if (sampling.samples) return *sampling.samples;
  if (is_hurried(cases, sampling)) {
    const double longest = std::ranges::max(cases, {}, cost_of)->state.cost;
    return std::clamp(batches.count_of_rank0(most_overrun * seconds(sampling.time) / longest),
                      fewest_hurried_rounds, most_hurried_rounds);
  }
  const double time = seconds(sampling.time) * (passes > 1 ? share_planned : 1) /
                      (sampling.verify ? 1 + share_to_check : 1);
  const auto rounds_in_time = [&] {
    double round = 0;
    for (const ActiveCase* active : cases) round += active->state.cost;
    return time * static_cast<double>(cases.size()) / round;
  };
  const std::size_t enough = std::max(fewest_rounds, wanted_in_pass * passes);
  if (const std::size_t most = batches.count_of_rank0(rounds_in_time());
      most <= enough + pilot_rounds)
    return std::clamp(most, std::max(fewest_rounds, passes), enough);

  take_rounds(batches, cases, pilot_rounds);
  double wanted = 0;
  for (ActiveCase* active : cases) {
    wanted = std::max(wanted, rounds_for(active->state.slowest.at("time"), sampling.precision));
    active->state.own.clear();
  }
  return std::clamp(batches.count_of_rank0(std::min(wanted, rounds_in_time() - pilot_rounds)),
                    enough, most_rounds);
}

}  // namespace wirelap
