// Sampling for a set time, however long: the sampler's way with a soak test.

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/text/units.hpp>

#include "measure/sampler.hpp"

namespace wirelap {
namespace {

constexpr double most_intervals = 60;
constexpr double fewest_intervals = 10;
/// A case that runs at least this long prints a line, and has its data checked, at each interval.
constexpr Duration long_run = std::chrono::seconds(2);

}  // namespace

/// Runs batches until the subject has had `until` seconds in all. They make one sample.
void Sampler::take_interval(Subject& subject, double until, Endurance& so_far) {
  turn_to(subject);
  std::array<double, Timing::lane_count> sums{};
  double batches = 0;
  for (bool more = true; more; ++batches) {
    const Duration start = job_.now();
    const Timing timing = subject.kernel->run(subject.iterations, {});
    const Duration ran = job_.now();
    more = job_.max(so_far.total + seconds(ran - start)) < until;
    const Duration end = job_.now();
    so_far.total += seconds(end - start);
    so_far.agreeing += seconds(end - ran);
    std::ranges::transform(sums, timing.lanes, sums.begin(), std::plus());
  }
  for (std::size_t lane = 0; lane < sums.size(); ++lane)
    subject.own[lane].push_back(sums[lane] / batches);
}

void Sampler::endure(std::span<Subject* const> subjects, const Sampling& sampling) {
  const double duration = seconds(sampling.time);
  const double slowest_batch = std::ranges::max(subjects, {}, &Subject::cost)->cost;
  const std::size_t rounds = sampling.samples.value_or(
      agreed(std::clamp(duration / slowest_batch, fewest_intervals, most_intervals)));
  std::vector<Endurance> endured(subjects.size());
  for (std::size_t round = 0; round < rounds; ++round) {
    const double until = duration * static_cast<double>(round + 1) / static_cast<double>(rounds);
    for (std::size_t turn = 0; turn < subjects.size(); ++turn) {
      const std::size_t index = whose_turn(round, turn, subjects.size());
      Subject& subject = *subjects[index];
      if (subject.failure) continue;
      take_interval(subject, sampling.iterations ? 0 : until, endured[index]);
      const bool is_long = sampling.time >= long_run;
      if (sampling.verify && (is_long || round + 1 == rounds)) check(subject);
      if (!is_long) continue;
      // Fresh data for the next interval, so that a message which goes missing shows too.
      if (sampling.verify && !subject.failure) verify(subject);
      const double time = job_.max(subject.own[0].back());
      if (job_.rank() != 0 || !narrate) continue;
      narrate(fmt::format("{}: at {:.1f} s, {} per step{}", subject.name, endured[index].total,
                          format_seconds(time),
                          subject.failure   ? ", WRONG DATA"
                          : sampling.verify ? ", data right"
                                            : ""));
    }
  }
  for (std::size_t index = 0; index < subjects.size(); ++index) {
    Subject& subject = *subjects[index];
    combine(subject);
    subject.extras["worst_time"] = {"s", Better::lower, std::ranges::max(subject.slowest[0])};
    // The rank that finishes last waits for nobody, so its share is that of the agreement itself.
    subject.extras["stop_share"] = {"1", Better::neither,
                                    -job_.max(-endured[index].agreeing / endured[index].total)};
  }
}

}  // namespace wirelap
