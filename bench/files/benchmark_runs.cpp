#include "files/benchmark_runs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <wirelap/plan/common_axes.hpp>
#include <wirelap/results/facts.hpp>
#include <wirelap/results/statistics.hpp>

#include "base/grouped.hpp"
#include "base/words.hpp"
#include "files/benchmark_keys.hpp"
#include "files/benchmark_name.hpp"

namespace wirelap {
namespace {

/// A counter named like one of wirelap's metrics gets that unit. Any other is a plain number.
void add_counter(Row& row, const std::string& written, std::vector<double> values,
                 std::span<const double> times, const MetricUnits& units) {
  std::string name = written == "bytes_per_second"   ? "bandwidth"
                     : written == "items_per_second" ? "rate"
                                                     : units.name_for(written, row.key.test);
  while (row.metrics.contains(name)) name += "_counter";
  const auto known = units.by_name.find(name);
  const std::string unit = benchmark_keys::team_of_counter(name) ? "s"
                           : known == units.by_name.end()        ? "1"
                                                                 : known->second;
  if (unit.ends_with("/s") && values.size() == times.size()) {
    // The rate is derived from the median time: with an even count, its own median would differ.
    for (std::size_t index = 0; index < values.size(); ++index) values[index] *= times[index];
    row.metrics[name] = per_second(median(values), row.metrics["time"], unit);
  } else {
    row.metrics[name] = summarize(values, unit, unit == "s" ? Better::lower : Better::neither);
  }
}

void note_slowest_team(Row& row) {
  double slowest = -1;
  for (const auto& [name, metric] : row.metrics) {
    const std::optional<std::int64_t> colour = benchmark_keys::team_of_counter(name);
    if (!colour || metric.value <= slowest) continue;
    slowest = metric.value.value_or(0);
    facts::slowest_team.set(row.resolved, *colour);
  }
}

/// A fixture's label may have "device_path=direct" and the like.
void note_device_words(Row& row, const std::string& label) {
  for (const std::string& word : split(label, ' ')) {
    const std::vector<std::string> parts = split(word, '=');
    if (parts.front() == facts::device_path.name || parts.front() == facts::reduced_on.name)
      row.resolved[parts.front()] = parts.back();
  }
}

/// Any error fails the benchmark, and otherwise any skip skips it. Wrong data outranks other
/// errors.
void set_status(Row& row, std::span<const BenchmarkRun> runs) {
  for (const BenchmarkRun& run : runs) {
    if (run.status == Status::failed && benchmark_keys::tells_of_wrong_data(run.reason)) {
      row.status = Status::failed;
      row.reason = {run.reason, ReasonCode::wrong_data};
      row.verified = false;
      return;
    }
    if (run.status <= row.status) continue;
    row.status = run.status;
    row.reason = run.reason;
  }
}

/// `runs` are repetitions, or else their one median.
void add_figures(Row& row, std::span<const BenchmarkRun> runs, const Fields& of_run,
                 const MetricUnits& units) {
  std::vector<double> times;
  std::map<std::string, std::vector<double>> counters;
  for (const BenchmarkRun& run : runs) {
    times.push_back(run.real_time * (1e-9 * std::pow(1000, run.time_unit)));
    for (const auto& [name, value] : run.counters) counters[name].push_back(value);
  }
  row.metrics["time"] = time_metric(times);
  if (runs.front().statistic.empty()) row.samples = times;
  // One of wirelap's own cases has all of its metrics as counters.
  const bool is_own_case = counters.contains("rank_mean_time");
  if (is_own_case) {
    for (const char* stand_in : {"bytes_per_second", "items_per_second"}) counters.erase(stand_in);
    for (const auto& count : benchmark_keys::counts) {
      const auto found = counters.extract(count.name);
      const double most = found ? std::ranges::max(found.mapped()) : 0;
      if (most >= 1 && most < 1e18) count.set(row.resolved, std::llround(most));
    }
  }
  if (!is_own_case || row.key.bytes)
    row.verified = is_own_case && facts::fixture::checks_data.holds(of_run);
  for (const auto& [name, values] : counters) add_counter(row, name, values, times, units);
  note_slowest_team(row);
  const std::string warnings = facts::fixture::warnings.text(of_run);
  if (warnings.empty()) return;
  for (std::string& text : split(warnings, '\n'))
    row.warnings.push_back(stored_warning(std::move(text)));
}

/// The two modes were measured one after the other, so this ratio is not from paired samples.
void add_ratios_to_blocking(std::vector<Row>& rows) {
  std::map<std::string, const Row*> by_key;
  for (const Row& row : rows) by_key[row.key.text()] = &row;
  for (Row& row : rows) {
    CaseKey key = row.key;
    key.mode = Mode::blocking;
    axes::wait.clear(key);
    const auto twin = by_key.find(key.text());
    if (key == row.key || twin == by_key.end() || !row.value("time")) continue;
    const Metric* blocking = twin->second->metric("time");
    if (blocking == nullptr || blocking->value.value_or(0) <= 0) continue;
    const Metric& own = row.metrics["time"];
    Metric ratio{.value = own.value.value_or(0) / blocking->value.value_or(0)};
    if (own.ci && blocking->ci && blocking->ci->low > 0)
      ratio.ci = {own.ci->low / blocking->ci->high, own.ci->high / blocking->ci->low};
    row.metrics["vs_blocking"] = ratio;
    facts::modes.set(row.resolved, "one after the other, so drift between them is in nb/b");
  }
}

}  // namespace

void BenchmarkRun::set_number(std::string_view key, double value) {
  constexpr std::array bookkeeping{"family_index", "per_family_instance_index",
                                   "repetitions",  "repetition_index",
                                   "threads",      "iterations",
                                   "cpu_time"};
  if (!std::isfinite(value) || std::ranges::count(bookkeeping, key) > 0) return;
  (key == "real_time" ? real_time : counters[std::string(key)]) = value;
}

void BenchmarkRun::set_message(const std::string& message, bool is_skip) {
  const std::optional<std::string> skip = benchmark_keys::skip_in(message);
  status = skip || is_skip ? Status::skipped : Status::failed;
  reason = skip.value_or(message);
}

Results results_of_benchmarks(Context context, int ranks, const std::vector<BenchmarkRun>& runs,
                              const MetricUnits& units) {
  Results results{.context = std::move(context), .complete = true};
  CaseKey usual{.ranks = ranks};
  Fields& of_run = results.context.run;
  const std::vector<std::string> backends =
      split(facts::fixture::backends.text(of_run, "unknown"), ',');
  usual.backend = backends.front();
  usual.mode = axes::mode.from_text(facts::fixture::mode.text(of_run, "nonblocking"));

  std::map<std::string, int> uses;
  for (auto& own : grouped(runs, [](const BenchmarkRun& run) { return run.name; })) {
    Row row{.key = key_of_benchmark(own.front().name, own.front().label, usual)};
    const auto chosen = std::ranges::find(backends, row.key.backend, family_of);
    if (chosen != backends.end()) row.key.backend = *chosen;
    set_status(row, own);
    note_device_words(row, own.front().label);
    const bool has_repetitions = std::ranges::count(own, "", &BenchmarkRun::statistic) > 0;
    std::erase_if(own,
                  [&](auto& run) { return run.statistic != (has_repetitions ? "" : "median"); });
    if (own.empty()) continue;  // A fit of complexity, which is no benchmark.
    if (row.status == Status::ok) add_figures(row, own, of_run, units);
    // Two benchmarks may differ only in what the key leaves out, such as their iterations.
    if (const int use = ++uses[row.key.text()]; use > 1) row.key.params["instance"] = use;
    results.rows.push_back(std::move(row));
  }
  for (const AnyFact& fact : facts::fixture::all) of_run.erase(std::string(fact.name));
  add_ratios_to_blocking(results.rows);
  return results;
}

}  // namespace wirelap
