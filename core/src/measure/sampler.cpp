#include "measure/sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <wirelap/transport/pages.hpp>

namespace wirelap {
namespace {

using namespace std::chrono_literals;

constexpr double clock_costs_per_batch = 1000;
constexpr double batches_per_cap = 120;
constexpr double longest_batch = 0.02;
constexpr std::size_t fewest_rounds = 10;
constexpr std::size_t most_rounds = 10'000;
constexpr std::size_t pilot_rounds = 8;
constexpr Duration time_for_late_data = 2s;

/// Rounds for the median's 95% interval to come within `precision`, going by the pilot's spread.
double rounds_for(std::span<const double> pilot, double precision) {
  const double middle = median(pilot);
  std::vector<double> deviations;
  for (const double value : pilot) deviations.push_back(std::abs(value - middle));
  std::ranges::sort(deviations);
  // The second largest deviation: one stall should not buy rounds, and a median would miss a
  // spread that a short pilot has only begun to show.
  const double spread = deviations[deviations.size() - 2] / middle;
  constexpr double median_error = 1.96 * 1.253;
  constexpr double margin = 4;  // For drift, which a pilot is too short to see.
  const double rounds = margin * std::pow(median_error * spread / precision, 2);
  return std::isfinite(rounds) ? rounds : most_rounds;
}

}  // namespace

Sampler::Sampler(Job& job)
    : job_(job),
      shortest_batch_(clock_costs_per_batch *
                      job.max(std::max(job.clock().cost, job.clock().resolution))) {}

void Sampler::turn_to(const Subject& subject) {
  current_ = &subject;
  const std::optional<int> peer = subject.kernel->traits().peer;
  job_.set_activity(subject.name + (peer ? fmt::format(", waiting for rank {}", *peer) : ""));
}

/// Gives the slowest rank's elapsed time. Meeting in the control plane also lets every transport
/// finish what it owes its peers before a timed loop polls only one of them.
double Sampler::run(Subject& subject, std::size_t iterations, std::span<double> laps) {
  turn_to(subject);
  return job_.max(subject.kernel->run(iterations, laps).elapsed);
}

std::size_t Sampler::agreed(double count) {
  constexpr double most = 1e12;
  return static_cast<std::size_t>(job_.max(job_.rank() == 0 ? std::clamp(count, 0.0, most) : 0));
}

void Sampler::prepare(Subject& subject, const Sampling& sampling) {
  turn_to(subject);
  Kernel& kernel = *subject.kernel;
  const bool has_data = kernel.traits().passes > 0;
  if (sampling.verify && has_data) {
    verify(subject);
    if (subject.failure) return;
    kernel.end_checks();
  } else {
    // Pages that were never written all map to one, which would flatter the caches.
    kernel.fill(++pass_, false);
    job_.barrier();
    run(subject,
        kernel.traits().step * static_cast<std::size_t>(std::max(1, kernel.traits().passes)));
    if (has_data) subject.verified = false;
  }
  if (sampling.warmup.value_or(0) > 0) run(subject, sampling.warmup.value_or(0));
  kernel.calibrate(subject.like);
  job_.barrier();
}

void Sampler::verify(Subject& subject) {
  Kernel& kernel = *subject.kernel;
  for (int pass = 0; pass < kernel.traits().passes && !subject.failure; ++pass) {
    kernel.fill(++pass_, true);
    job_.barrier();
    run(subject, kernel.traits().step);
    check(subject);
  }
}

void Sampler::check(Subject& subject) {
  const Duration deadline = job_.now() + time_for_late_data;
  do {
    std::optional<std::string> fault = subject.kernel->check();
    if (fault) fault = fmt::format("wrong data on rank {}: {}", job_.rank(), *fault);
    subject.failure = job_.first(fault);
  } while (subject.failure && subject.kernel->traits().arrives_late &&
           !job_.any(job_.now() > deadline));
  subject.verified = !subject.failure;
}

void Sampler::size_batch(Subject& subject, const Sampling& sampling) {
  const Kernel::Traits& traits = subject.kernel->traits();
  const std::optional<std::size_t> fixed =
      traits.iterations ? traits.iterations : sampling.iterations;
  const double wanted = std::max(2 * shortest_batch_,
                                 std::min(longest_batch, seconds(sampling.time) / batches_per_cap));
  std::size_t& iterations = subject.iterations;
  iterations = fixed.value_or(traits.step);
  double elapsed = 0;
  for (bool confirming = false; !fixed || !sampling.samples || !sampling.warmup;) {
    const double before = std::exchange(elapsed, run(subject, iterations));
    if (confirming) elapsed = std::min(elapsed, before);
    if (fixed || (confirming && elapsed >= 0.7 * wanted)) break;
    // A stall can make a short batch look long enough, so a second one has to agree.
    confirming = elapsed >= 0.7 * wanted;
    if (confirming) continue;
    const double growth = std::min(wanted / elapsed, 30.0);
    iterations = round_up(agreed(std::ceil(static_cast<double>(iterations) * growth)), traits.step);
  }
  subject.cost = elapsed;
  if (sampling.warmup) return;
  // Buffers that fit a cache need a few passes to settle back into it after another case's turn.
  const double step_time =
      elapsed * static_cast<double>(traits.step) / static_cast<double>(iterations);
  const std::size_t steps = agreed(std::min(3.0, seconds(sampling.time) / 8 / step_time));
  subject.lead_in = std::max(iterations / 10 / traits.step, steps) * traits.step;
}

std::size_t Sampler::choose_rounds(std::span<Subject* const> subjects, const Sampling& sampling) {
  if (sampling.samples) return *sampling.samples;
  const auto affordable = [&] {
    double round = 0;
    for (const Subject* subject : subjects) round += subject->cost;
    return seconds(sampling.time) * static_cast<double>(subjects.size()) / round;
  };
  if (agreed(affordable()) <= fewest_rounds + pilot_rounds) return fewest_rounds;

  take_rounds(subjects, pilot_rounds);
  double wanted = 0;
  for (const Subject* subject : subjects) {
    wanted = std::max(wanted, rounds_for(subject->slowest[0], sampling.precision));
  }
  return std::clamp(agreed(std::min(wanted, affordable() - pilot_rounds)), fewest_rounds,
                    most_rounds);
}

void Sampler::take_sample(Subject& subject) {
  turn_to(subject);
  if (subject.lead_in > 0) subject.kernel->run(subject.lead_in, {});
  const Timing timing = subject.kernel->run(subject.iterations, {});
  job_.barrier();
  for (std::size_t lane = 0; lane < Timing::lane_count; ++lane) {
    subject.own[lane].push_back(timing.lanes[lane]);
  }
}

void Sampler::take_rounds(std::span<Subject* const> subjects, std::size_t rounds) {
  std::vector<std::vector<double>> costs(subjects.size());
  for (Subject* subject : subjects) subject->own = {};
  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < subjects.size(); ++turn) {
      const std::size_t index = whose_turn(round, turn, subjects.size());
      const Duration start = job_.now();
      take_sample(*subjects[index]);
      costs[index].push_back(seconds(job_.now() - start));
    }
  }
  for (std::size_t index = 0; index < subjects.size(); ++index) {
    subjects[index]->cost = median(costs[index]);
    combine(*subjects[index]);
  }
}

void Sampler::combine(Subject& subject) {
  std::vector<double> slowest;
  for (const auto& lane : subject.own) slowest.insert(slowest.end(), lane.begin(), lane.end());
  std::vector<double> sums = slowest;
  job_.reduce(slowest, Reduction::max);
  job_.reduce(sums, Reduction::sum);
  for (double& sum : sums) sum /= job_.size();
  const auto rounds = std::ssize(subject.own[0]);
  for (std::size_t lane = 0; lane < Timing::lane_count; ++lane) {
    const auto first = static_cast<std::ptrdiff_t>(lane) * rounds;
    subject.slowest[lane].assign(slowest.begin() + first, slowest.begin() + first + rounds);
    subject.mean[lane].assign(sums.begin() + first, sums.begin() + first + rounds);
  }
}

void Sampler::take_tail(Subject& subject, const Sampling& sampling) {
  // p999 needs a thousand operations, and gets them unless they take very much longer than the cap.
  const auto batch = static_cast<double>(subject.iterations);
  const double within_cap = batch * seconds(sampling.time) / subject.cost;
  const double count = sampling.iterations
                           ? batch * static_cast<double>(subject.own[0].size())
                           : std::max({within_cap, std::min(1000.0, 50 * within_cap), 10.0});
  std::vector<double> laps(agreed(std::min(count, 1e7)), Timing::none);
  if (subject.lead_in > 0) run(subject, subject.lead_in);
  run(subject, laps.size(), laps);
  std::ranges::sort(laps);
  for (const auto& [name, share] : sampling.percentiles) {
    const double slowest = job_.max(percentile(laps, share).value_or(Timing::none));
    Metric& metric = subject.extras[name] = {.unit = "s", .better = Better::lower};
    if (slowest != Timing::none) metric.value = slowest;
  }
}

void Sampler::sample_once(Subject& subject, std::size_t iterations, const Sampling& sampling) {
  if (subject.failure) return;
  subject.iterations = iterations;
  subject.lead_in = std::clamp<std::size_t>(iterations / 10, 1, 1000);
  take_rounds(std::array{&subject}, 1);
  if (sampling.endures && sampling.verify) check(subject);
}

void Sampler::sample(std::span<Subject> subjects, const Sampling& sampling) {
  std::vector<Subject*> sound;
  for (Subject& subject : subjects) {
    if (!subject.failure) sound.push_back(&subject);
  }
  if (!sound.empty()) {
    for (Subject* subject : sound) size_batch(*subject, sampling);
    if (sampling.endures) {
      endure(sound, sampling);
    } else {
      take_rounds(sound, choose_rounds(sound, sampling));
    }
    for (Subject* subject : sound) {
      if (sampling.tail) take_tail(*subject, sampling);
    }
  }
  current_ = nullptr;
}

}  // namespace wirelap
