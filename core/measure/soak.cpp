#include <fmt/format.h>

#include <algorithm>
#include <wirelap/text/units.hpp>

#include "measure/policies.hpp"
#include "results/mean.hpp"

namespace wirelap {
namespace {

constexpr double most_intervals = 60;
constexpr double fewest_intervals = 10;
/// A case that runs at least this long prints a line, and has its data checked, at each interval.
constexpr Duration long_run = std::chrono::seconds(2);

/// Runs batches until the case has had `until` seconds in all. Their mean is one sample.
void take_interval(Batches& batches, ActiveCase& active, double until) {
  Job& job = batches.job();
  detail::TimeSpent& spent = active.state.spent;
  CaseState interval{.traits = active.state.traits};
  for (bool more = true; more;) {
    const Duration start = job.now();
    const Reading reading = batches.run_here(active, active.state.iterations);
    const Duration ran = job.now();
    more = job.max(spent.total + seconds(ran - start)) < until;
    const Duration end = job.now();
    spent.total += seconds(end - start);
    spent.agreeing += seconds(end - ran);
    Batches::record(interval, reading);
  }
  for (const auto& [name, values] : interval.own) active.state.own[name].push_back(mean_of(values));
}

}  // namespace

std::size_t choose_intervals(Batches& batches, ActiveCases cases, const Sampling& sampling,
                             std::size_t passes) {
  if (sampling.samples) return *sampling.samples;
  double slowest_batch = 0;
  for (const ActiveCase* active : cases)
    slowest_batch = std::max(slowest_batch, active->state.cost);
  const double fitting = seconds(sampling.time) / slowest_batch;
  return std::max(passes,
                  batches.count_of_rank0(std::clamp(fitting, fewest_intervals, most_intervals)));
}

void soak(Batches& batches, ActiveCases cases, const Sampling& sampling, Pass pass,
          const IntervalReport& report) {
  Job& job = batches.job();
  const double duration = seconds(sampling.time);
  const bool is_long = sampling.time >= long_run;
  const std::size_t rounds = cases.front()->state.rounds;
  for (std::size_t round = pass.begin(rounds); round < pass.end(rounds); ++round) {
    const double until = duration * static_cast<double>(round + 1) / static_cast<double>(rounds);
    for (std::size_t turn = 0; turn < cases.size(); ++turn) {
      ActiveCase& active = *cases[whose_turn(round, turn, cases.size())];
      if (!active.state.ok()) continue;
      take_interval(batches, active, sampling.iterations ? 0 : until);
      if (sampling.verify && (is_long || round + 1 == pass.end(rounds)))
        batches.check(active, active.traits().step);
      if (!is_long) continue;
      // The next interval gets fresh data, so that a message which goes missing shows too.
      if (sampling.verify) verify(batches, active);
      const double time = job.max(active.state.own.at("time").back());
      if (job.rank() != 0 || !report) continue;
      report(fmt::format("{}: at {:.1f} s, {} per step{}", active.name, active.state.spent.total,
                         format_seconds(time),
                         !active.state.ok() ? ", WRONG DATA"
                         : sampling.verify  ? ", data right"
                                            : ""));
    }
  }
  for (ActiveCase* active : cases) {
    CaseState& state = active->state;
    batches.end_pass(state);
    state.extras["worst_time"] = {"s", Better::lower, std::ranges::max(state.slowest.at("time"))};
    // The rank that finishes last waits for nobody, so its share is that of the agreement itself.
    state.extras["stop_share"] = {"1", Better::neither,
                                  -job.max(-state.spent.agreeing / state.spent.total)};
  }
}

}  // namespace wirelap
