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
  job_.set_activity(active.name + (peer ? fmt::format(", waiting for rank {}", *peer) : ""));
}

void Batches::fill(ActiveCase& active, bool to_check) {
  set_current(active);
  active.kernel->fill(++seed_, to_check);
  job_.barrier();
}

Reading Batches::run_here(ActiveCase& active, std::size_t iterations, std::span<double> laps) {
  set_current(active);
  return active.kernel->run(iterations, laps);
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
