#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <wirelap/text/units.hpp>

#include "measure/policies.hpp"

namespace wirelap {
namespace {

constexpr double most_intervals = 60;
constexpr double fewest_intervals = 10;
/// A case that runs at least this long prints a line, and has its data checked, at each interval.
constexpr Duration long_run = std::chrono::seconds(2);

/// Seconds that a case has had so far.
struct TimeSpent {
  double total = 0;
  double agreeing = 0;  ///< On whether to stop.
};

/// Runs batches until the case has had `until` seconds in all. Their mean is one sample.
void take_interval(Batches& batches, ActiveCase& active, double until, TimeSpent& spent) {
  Job& job = batches.job();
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
  for (const auto& [name, values] : interval.own) {
    active.state.own[name].push_back(std::accumulate(values.begin(), values.end(), 0.0) /
                                     static_cast<double>(values.size()));
  }
}

}  // namespace

void soak(Batches& batches, ActiveCases cases, const Sampling& sampling,
          const IntervalReport& report) {
  Job& job = batches.job();
  const double duration = seconds(sampling.time);
  const bool is_long = sampling.time >= long_run;
  double slowest_batch = 0;
  for (const ActiveCase* active : cases)
    slowest_batch = std::max(slowest_batch, active->state.cost);
  const std::size_t rounds = sampling.samples.value_or(batches.count_of_rank0(
      std::clamp(duration / slowest_batch, fewest_intervals, most_intervals)));
  std::vector<TimeSpent> spent(cases.size());
  for (std::size_t round = 0; round < rounds; ++round) {
    const double until = duration * static_cast<double>(round + 1) / static_cast<double>(rounds);
    for (std::size_t turn = 0; turn < cases.size(); ++turn) {
      const std::size_t index = whose_turn(round, turn, cases.size());
      ActiveCase& active = *cases[index];
      if (!active.state.ok()) continue;
      take_interval(batches, active, sampling.iterations ? 0 : until, spent[index]);
      if (sampling.verify && (is_long || round + 1 == rounds)) check_data(batches, active);
      if (!is_long) continue;
      // Fresh data for the next interval, so that a message which goes missing shows too.
      if (sampling.verify) verify(batches, active);
      const double time = job.max(active.state.own.at("time").back());
      if (job.rank() != 0 || !report) continue;
      report(fmt::format("{}: at {:.1f} s, {} per step{}", active.name, spent[index].total,
                         format_seconds(time),
                         !active.state.ok() ? ", WRONG DATA"
                         : sampling.verify  ? ", data right"
                                            : ""));
    }
  }
  for (std::size_t index = 0; index < cases.size(); ++index) {
    CaseState& state = cases[index]->state;
    batches.combine(state);
    state.extras["worst_time"] = {"s", Better::lower, std::ranges::max(state.slowest.at("time"))};
    // The rank that finishes last waits for nobody, so its share is that of the agreement itself.
    state.extras["stop_share"] = {"1", Better::neither,
                                  -job.max(-spent[index].agreeing / spent[index].total)};
  }
}

}  // namespace wirelap
