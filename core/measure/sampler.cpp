#include "measure/sampler.hpp"

#include <algorithm>
#include <map>
#include <wirelap/transport/pages.hpp>

namespace wirelap {
namespace {

/// A soak checks its data as it goes, so only so many of a pass's seconds earn further checks.
constexpr double most_time_of_soak = 0.1;

/// A warm-up has a step, the kernel's smallest batch, for each data check, since each check may use
/// other roots or buffers. A soak, which is a long run with checks between its batches, uses them
/// all in one step.
std::size_t steps_to_warm(const CaseTraits& traits, const Sampling& sampling) {
  return static_cast<std::size_t>(sampling.soaks ? 1 : std::max(1, traits.checks));
}

void check_and_warm_up(Batches& batches, ActiveCase& active, const Sampling& sampling) {
  CaseState& state = active.state;
  const CaseTraits& traits = active.traits();
  if (sampling.verify && traits.checks > 0) {
    verify(batches, active);
    if (state.ok() && !active.checks_all) active.kernel->end_checks();
  } else {
    batches.fill(active, false);
    batches.run(active, traits.step * steps_to_warm(traits, sampling));
    if (traits.checks > 0) state.verified = false;
  }
}

/// A library may connect, or register a buffer, at its first use. A step uses every buffer. Where
/// they have been used before, if only by the other mode, a single operation will do.
void warm_up_again(Batches& batches, ActiveCase& active, const Sampling& sampling,
                   bool buffers_are_warm) {
  batches.fill(active, false);
  const CaseTraits& traits = active.traits();
  batches.run(active, (buffers_are_warm && traits.takes_part_steps ? 1 : traits.step) *
                          steps_to_warm(traits, sampling));
}

void run_pilot(Batches& batches, ActiveCases cases, const Sampling& sampling, std::size_t passes) {
  for (ActiveCase* active : cases) size_batch(batches, *active, sampling);
  const std::size_t rounds =
      (sampling.soaks ? choose_intervals : choose_rounds)(batches, cases, sampling, passes);
  for (ActiveCase* active : cases) active->state.rounds = rounds;
}

/// A kernel may have added to its `resolved` while it ran.
void refresh_traits(ActiveCase& active) { active.state.traits = active.kernel->traits(); }

}  // namespace

// Nonblocking cases come first, because a kernel that overlaps computation sizes it by their speed,
// and then uses the same amount in both modes.
void prepare(Batches& batches, std::span<ActiveCase> cases, const Sampling& sampling) {
  std::map<std::size_t, std::any> calibrations;
  for (const Mode mode : {Mode::nonblocking, Mode::blocking}) {
    for (ActiveCase& active : cases) {
      CaseState& state = active.state;
      if (active.key.mode != mode) continue;
      batches.fit_step(active);
      active.kernel->check_within([&batches, &active] { batches.check_and_fill(active); });
      if (state.prepared) {
        const bool other_mode_ran_first = calibrations.contains(active.calibration_group);
        warm_up_again(batches, active, sampling,
                      !active.has_new_memory || (active.shares_memory && other_mode_ran_first));
      } else {
        check_and_warm_up(batches, active, sampling);
      }
      if (!state.ok()) continue;
      if (!state.prepared) limit_batch(batches, active, sampling);
      const std::size_t warmup = affordable(active, sampling.warmup.value_or(0));
      if (warmup > 0) batches.run(active, warmup);
      state.settling = std::min(warmup, steps_to_settle * active.traits().step);
      if (!state.prepared) state.calibration = calibrations[active.calibration_group];
      active.kernel->calibrate(state.calibration);
      batches.job().barrier();
      calibrations[active.calibration_group] = state.calibration;
      state.prepared = true;
      refresh_traits(active);
    }
  }
}

Pass sample(Batches& batches, std::span<ActiveCase> cases, const Sampling& sampling, Pass pass,
            const IntervalReport& report) {
  std::vector<ActiveCase*> passing;
  for (ActiveCase& active : cases) {
    if (active.state.ok()) passing.push_back(&active);
  }
  if (passing.empty()) return pass;
  if (pass.index == 0 && is_hurried(passing, sampling)) pass.count = 1;
  if (passing.front()->state.rounds == 0) run_pilot(batches, passing, sampling, pass.count);
  const Duration start = batches.job().now();
  if (sampling.soaks) {
    soak(batches, passing, sampling, pass, report);
  } else {
    take_rounds(batches, passing, passing.front()->state.rounds, pass);
  }
  const Duration end = batches.job().now();
  for (ActiveCase* active : passing) {
    active->state.passes.push_back({start, end});
    if (sampling.tail && active->state.ok()) take_tail(batches, *active, sampling, pass);
    refresh_traits(*active);
  }
  if (!sampling.checks_further) return pass;
  // The further checks come last, so that no sample follows them.
  double time = seconds(end - start) / static_cast<double>(passing.size());
  if (sampling.soaks) time = std::min(time, most_time_of_soak);
  for (ActiveCase* active : passing)
    check_further(batches, *active, time, pass.index + 1 == pass.count);
  return pass;
}

void sample_once(Batches& batches, ActiveCase& active, std::size_t iterations,
                 const Sampling& sampling) {
  if (!active.state.ok()) return;
  // The count is rounded up to whole steps, or a flood would have less than its window in flight.
  active.state.iterations = round_up(iterations, active.traits().step);
  active.state.lead_in = std::clamp<std::size_t>(iterations / 10, 1, 1000);
  active.state.own.clear();
  take_rounds(batches, std::array{&active}, 1);
  if (active.state.verified != true || active.checks_all) return;
  if (sampling.soaks) batches.check(active, active.traits().step);
  check_further(batches, active, active.state.cost, true);
  // The next sample uses this kernel again.
  active.kernel->end_checks();
}

}  // namespace wirelap
