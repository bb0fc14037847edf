#include "measure/batches.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace wirelap {
namespace {

constexpr double clock_costs_per_batch = 1000;

}  // namespace

Series mean_over_timed_ranks(Job& job, Series times) {
  std::vector<double> sums_and_counts;
  for (const double time : times) {
    const bool timed = time != Reading::not_timed;
    sums_and_counts.insert(sums_and_counts.end(), {timed ? time : 0, timed ? 1.0 : 0});
  }
  job.reduce(sums_and_counts, Reduction::sum);
  for (std::size_t index = 0; index < times.size(); ++index)
    times[index] = sums_and_counts[2 * index] / sums_and_counts[2 * index + 1];
  return times;
}

Batches::Batches(Job& job)
    : job_(job),
      shortest_(clock_costs_per_batch *
                job.max(std::max(job.clock().cost, job.clock().resolution))) {}

// The activity is set only when the case changes, so that nothing comes between a lead-in and its
// sample.
void Batches::set_current(const ActiveCase& active) {
  if (std::exchange(current_, &active) == &active) return;
  const std::optional<int> peer = active.traits().peer;
  job_.set_activity(active.name + (peer ? ", waiting for " + job_.placement().name_of(*peer) : ""));
}

void Batches::fit_step(ActiveCase& active) {
  set_current(active);
  if (active.kernel->fit_step(active.state.fitting)) active.state.traits = active.kernel->traits();
}

void Batches::fill(ActiveCase& active, bool to_check) {
  set_current(active);
  active.kernel->fill(++seed_, to_check);
  active.unchecked = 0;
  job_.barrier();
}

std::size_t Batches::fill_for_batches(ActiveCase& active, std::size_t iterations) {
  set_current(active);
  const std::size_t seen = active.kernel->fill_for_batches(++seed_, iterations);
  if (seen == 0) return 0;
  active.unchecked = 0;
  job_.barrier();
  return seen;
}

void Batches::check(ActiveCase& active, std::size_t seen) {
  CaseState& state = active.state;
  if (!state.ok()) return;
  constexpr Duration time_for_late_data = std::chrono::seconds(2);
  const Duration deadline = job_.now() + time_for_late_data;
  std::optional<std::string> fault;
  do {
    fault = active.kernel->check();
    if (fault)
      fault = fmt::format("wrong data on {}: {}", job_.placement().name_of(job_.rank()), *fault);
    fault = job_.first(fault);
  } while (fault && active.traits().arrives_late && !job_.any(job_.now() > deadline));
  const std::size_t unchecked = std::exchange(active.unchecked, 0);
  state.checked += active.traits().relays_data ? unchecked : std::min(seen, unchecked);
  state.verified = !fault;
  if (!fault) return;
  state.status = Status::failed;
  state.reason = {*fault, ReasonCode::wrong_data};
  if (on_wrong_data) on_wrong_data(active);
}

Reading Batches::run_checked_step(ActiveCase& active, std::span<double> laps) {
  fill(active, true);
  const Reading reading = run_kernel(active, active.checked_step(), laps);
  job_.barrier();
  check(active, active.checked_step());
  return reading;
}

void Batches::check_and_fill(ActiveCase& active) {
  job_.barrier();
  check(active, 0);
  fill(active, true);
}

Reading Batches::run_kernel(ActiveCase& active, std::size_t iterations, std::span<double> laps) {
  const Reading reading = active.kernel->run(iterations, laps);
  active.state.operations += iterations;
  active.unchecked += iterations;
  return reading;
}

Reading Batches::run_here(ActiveCase& active, std::size_t iterations, std::span<double> laps) {
  set_current(active);
  if (!active.checks_all) return run_kernel(active, iterations, laps);
  const Duration start = job_.now();
  const std::size_t step = active.checked_step();
  const std::size_t steps = (iterations + step - 1) / step;
  Reading mean;
  for (std::size_t done = 0; done < steps; ++done) {
    const Reading own =
        run_checked_step(active, laps.empty() ? laps : laps.subspan(done * step, step));
    const auto plus = [&](double sum, double value) {
      return (done == 0 ? 0 : sum) + value / static_cast<double>(steps);
    };
    mean.time = plus(mean.time, own.time);
    for (const auto& [name, value] : own.others()) mean.set(name, plus(mean.get(name), value));
  }
  mean.elapsed = seconds(job_.now() - start);
  return mean;
}

// A timed loop polls only its own transport. `Job::max` is a barrier that polls all open
// transports, so each can finish what its peers still wait for.
double Batches::run(ActiveCase& active, std::size_t iterations, std::span<double> laps) {
  return job_.max(run_here(active, iterations, laps).elapsed);
}

void Batches::record(CaseState& state, const Reading& reading) {
  const std::vector<std::string>& series = state.traits->series;
  state.own["time"].push_back(reading.time);
  for (const std::string& name : series) state.own[name].push_back(Reading::not_timed);
  for (const auto& [name, value] : reading.others()) {
    if (std::ranges::count(series, name) == 0)
      throw Error(fmt::format("the kernel sets the series '{}', which its traits lack", name));
    state.own.find(name)->second.back() = value;
  }
}

void Batches::end_pass(CaseState& state) {
  for (auto& [name, own] : state.own) own.end_pass();
  std::vector<double> slowest;
  for (const auto& [name, own] : state.own) slowest.insert(slowest.end(), own.begin(), own.end());
  std::vector<double> mean = slowest;
  job_.reduce(slowest, Reduction::max);
  job_.reduce(mean, Reduction::sum);
  for (double& sum : mean) sum /= job_.size();
  std::ptrdiff_t first = 0;
  for (const auto& [name, own] : state.own) {
    const std::ptrdiff_t last = first + std::ssize(own);
    state.slowest[name].assign(slowest.begin() + first, slowest.begin() + last);
    state.mean[name].assign(mean.begin() + first, mean.begin() + last);
    state.slowest[name].pass_ends = state.mean[name].pass_ends = own.pass_ends;
    first = last;
  }
  state.mean_time = mean_over_timed_ranks(job_, state.own["time"]);
}

std::size_t Batches::count_of_rank0(double count) {
  constexpr double most = 1e12;
  return static_cast<std::size_t>(job_.max(job_.rank() == 0 ? std::clamp(count, 0.0, most) : 0));
}

}  // namespace wirelap
