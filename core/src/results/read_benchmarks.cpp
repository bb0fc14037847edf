#include "results/read_benchmarks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <wirelap/measure/statistics.hpp>
#include <wirelap/plan/common_axes.hpp>

#include "results/benchmark_keys.hpp"
#include "results/benchmark_name.hpp"
#include "results/read.hpp"
#include "util/grouped.hpp"

namespace wirelap {
namespace {

/// One repetition of a benchmark, or a statistic over them.
struct BenchmarkRun {
  std::string name{};
  std::string label{};
  std::string statistic{};
  std::optional<std::string> error{};
  double time = 0;
  std::map<std::string, double> counters{};
};

BenchmarkRun read_run(const JsonNode& node) {
  static const std::vector<std::string> time_units{"ns", "us", "ms", "s"};
  static const std::vector<std::string> no_counters{"family_index", "per_family_instance_index",
                                                    "repetitions",  "repetition_index",
                                                    "threads",      "iterations",
                                                    "cpu_time"};
  BenchmarkRun run;
  double seconds_in_unit = 1e-9;
  node.each_member([&](const std::string& key, const JsonNode& member) {
    if (member.is_null() || std::ranges::count(no_counters, key) > 0) return;
    if (key == "run_name") {
      run.name = member.text();
    } else if (key == "label") {
      run.label = member.text();
    } else if (key == "aggregate_name") {
      run.statistic = member.text();
    } else if (key == "error_message" || key == "skip_message") {
      run.error = member.text();
      if (key == "skip_message" && !member.text().starts_with(benchmark_keys::skip_prefix))
        run.error->insert(0, benchmark_keys::skip_prefix);
    } else if (key == "real_time") {
      run.time = member.number();
    } else if (key == "time_unit") {
      seconds_in_unit = 1e-9 * std::pow(1000, member.choice(time_units));
    } else if (!std::isnan(member.scalar().number())) {
      run.counters[key] = member.number();
    }
  });
  if (run.name.empty()) node.refuse("the key 'run_name' is missing");
  run.time *= seconds_in_unit;
  return run;
}

std::vector<BenchmarkRun> read_runs(const JsonNode& list, const Outline& outline) {
  std::vector<BenchmarkRun> runs;
  std::vector<JsonToken> tokens;
  for (const RowText* row : rows_in(list, outline)) {
    std::string text(row->whole);
    // JSON has no such numbers, but the spread of a counter that is always 0 is written as one.
    for (const std::string number : {"NaN", "-NaN", "Infinity", "-Infinity"})
      boost::replace_all(text, "\": " + number, "\": null");
    parse_json(text, tokens);
    runs.push_back(read_run(JsonNode(tokens.front(), list, runs.size())));
  }
  return runs;
}

void add_counter(Row& row, const std::string& written, const std::vector<double>& values,
                 const MetricUnits& units) {
  const std::string name = written == "bytes_per_second"   ? "bandwidth"
                           : written == "items_per_second" ? "rate"
                                                           : units.name_for(written, row.key.test);
  const auto known = units.by_name.find(name);
  const std::string unit = known == units.by_name.end() ? "1" : known->second;
  const Better better = unit == "1"            ? Better::neither
                        : unit.ends_with("/s") ? Better::higher
                                               : Better::lower;
  row.metrics.try_emplace(name, summarize(values, unit, better));
}

/// The benchmark's row, and then one for each of its teams.
std::vector<Row> rows_of(std::vector<BenchmarkRun> runs, Row row, const MetricUnits& units) {
  for (const BenchmarkRun& run : runs) {
    if (!run.error || row.status == Status::failed) continue;
    const bool skipped = run.error->starts_with(benchmark_keys::skip_prefix);
    if (skipped && row.status == Status::skipped) continue;
    row.status = skipped ? Status::skipped : Status::failed;
    row.reason = run.error->substr(skipped ? benchmark_keys::skip_prefix.size() : 0);
  }
  if (row.status != Status::ok) return {Row{row.key, {}, row.status, row.reason}};
  const bool has_repetitions = std::ranges::count(runs, "", &BenchmarkRun::statistic) > 0;
  std::erase_if(runs,
                [&](auto& run) { return run.statistic != (has_repetitions ? "" : "median"); });
  if (runs.empty()) return {};  // A fit of complexity, which is no benchmark.

  const auto set_time = [&](Row& own, const std::vector<double>& times) {
    own.metrics["time"] = time_metric(times);
    if (has_repetitions) own.samples = times;
  };
  std::vector<double> times;
  std::map<std::string, std::vector<double>> counters;
  for (const BenchmarkRun& run : runs) {
    times.push_back(run.time);
    for (const auto& [name, value] : run.counters) counters[name].push_back(value);
  }
  // One of wirelap's own cases has its metrics as counters, and its data was checked if the run's
  // was.
  if (counters.contains("rank_mean_time")) {
    for (const char* stand_in : {"bytes_per_second", "items_per_second"}) counters.erase(stand_in);
  } else {
    row.verified.reset();
  }
  std::map<std::int64_t, Row> teams;
  const Row bare = row;
  set_time(row, times);
  for (const auto& [name, values] : counters) {
    if (const std::optional<std::int64_t> colour = benchmark_keys::team_of_counter(name)) {
      Row& team = teams[*colour] = bare;
      team.key.params["team"] = *colour;
      set_time(team, values);
    } else {
      add_counter(row, name, values, units);
    }
  }
  const auto time_of = [](const auto& team) { return team.second.value("time"); };
  if (!teams.empty())
    row.resolved[benchmark_keys::slowest_team] =
        std::ranges::max_element(teams, {}, time_of)->first;
  std::vector<Row> rows{row};
  for (const auto& [colour, team] : teams) rows.push_back(team);
  return rows;
}

/// The two modes were measured one after the other, so this ratio is of no paired samples.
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
    row.resolved[benchmark_keys::modes] = "one after the other, so drift between them is in nb/b";
  }
}

/// Earlier releases wrote no more of their own than the ranks and the libraries.
Context read_benchmark_context(const JsonNode& node, const std::string& name,
                               const MetricUnits& units, int& ranks) {
  Context context;
  node.each_member([&](const std::string& key, const JsonNode& member) {
    if (key == benchmark_keys::ranks)
      ranks = std::atoi(member.text().c_str());  // NOLINT(cert-err34-c)
    if (key == benchmark_keys::context) context = parse_results(member.text(), name, units).context;
  });
  if (ranks < 1) {
    node.refuse(
        "this is Google Benchmark's JSON, but not from wirelap::gbench::run, which records the "
        "ranks");
  }
  return context;
}

}  // namespace

Results read_benchmarks(const JsonNode& root, const Outline& outline, const std::string& name,
                        const MetricUnits& units) {
  Results results{.complete = true};
  CaseKey usual;
  std::vector<BenchmarkRun> runs;
  root.members({"context", "benchmarks"}, 2, [&](std::string_view key, const JsonNode& member) {
    if (key == "benchmarks") runs = read_runs(member, outline);
    if (key == "context")
      results.context = read_benchmark_context(member, name, units, usual.ranks);
  });
  const Fields& facts = results.context.run;
  const std::vector<std::string> backends =
      split(text_of(facts, benchmark_keys::backends, "unknown"), ',');
  usual.backend = backends.front();
  usual.mode = axes::mode.from_text(text_of(facts, benchmark_keys::mode, "nonblocking"));

  std::map<std::string, int> uses;
  for (const auto& repetitions : grouped(runs, [](const BenchmarkRun& run) { return run.name; })) {
    Row row{.key = key_of_benchmark(repetitions.front().name, repetitions.front().label, usual)};
    const auto chosen = std::ranges::find(backends, row.key.backend, family_of);
    if (chosen != backends.end()) row.key.backend = *chosen;
    // Two benchmarks may differ only in what the key leaves out, such as their iterations.
    if (const int use = ++uses[row.key.text()]; use > 1) row.key.params["instance"] = use;
    if (row.key.bytes && facts.contains(benchmark_keys::checks_data))
      row.verified = text_of(facts, benchmark_keys::checks_data) == "true";
    std::ranges::move(rows_of(repetitions, row, units), std::back_inserter(results.rows));
  }
  add_ratios_to_blocking(results.rows);
  return results;
}

}  // namespace wirelap
