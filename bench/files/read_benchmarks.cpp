#include "files/read_benchmarks.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "base/number.hpp"
#include "files/benchmark_keys.hpp"
#include "files/benchmark_runs.hpp"
#include "files/read.hpp"

namespace wirelap {
namespace {

BenchmarkRun read_run(const JsonValue& node) {
  static const std::vector<std::string> time_units{"ns", "us", "ms", "s"};
  BenchmarkRun run;
  node.each_member([&](std::string_view key, const JsonValue& member) {
    if (member.is_null()) return;
    // A counter may have any name, even one of the keys below.
    if (const double number = member.scalar().number(); !std::isnan(number)) {
      if (key == "real_time" && number < 0) member.refuse("a time cannot be negative");
      run.set_number(key, number);
    } else if (key == "run_name") {
      run.name = member.text();
    } else if (key == "label") {
      run.label = member.text();
    } else if (key == "aggregate_name") {
      run.statistic = member.text();
    } else if (key == "error_message" || key == "skip_message") {
      run.set_message(member.text(), key == "skip_message");
    } else if (key == "real_time") {
      member.refuse("expected a number");
    } else if (key == "time_unit") {
      run.time_unit = member.choice(time_units);
    }
  });
  if (run.name.empty()) node.refuse("the key 'run_name' is missing");
  return run;
}

/// Also sets `ranks`, which a file must have. wirelap's own context may be absent.
Context read_benchmark_context(const JsonValue& node, const std::string& name,
                               const MetricUnits& units, int& ranks) {
  Context context;
  node.each_member([&](std::string_view key, const JsonValue& member) {
    if (key == benchmark_keys::ranks) ranks = leading_number<int>(member.text()).value_or(0);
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

simdjson::dom::document parse_benchmarks_json(std::string text, const std::string& name) {
  for (const std::string number : {"NaN", "-NaN", "Infinity", "-Infinity"})
    boost::replace_all(text, "\": " + number, "\": null");
  return parse_json(text, name,
                    "; a run that is cut short leaves --benchmark_out so, and -o keeps its rows");
}

Results read_benchmarks(const JsonValue& root, const std::string& name, const MetricUnits& units) {
  Context context;
  int ranks = 0;
  std::vector<BenchmarkRun> runs;
  root.members({"context", "benchmarks"}, 2, [&](std::string_view key, const JsonValue& member) {
    if (key == "context") {
      context = read_benchmark_context(member, name, units, ranks);
    } else {
      runs.clear();
      member.each_item([&](const JsonValue& item) { runs.push_back(read_run(item)); });
    }
  });
  return results_of_benchmarks(std::move(context), ranks, runs, units);
}

}  // namespace wirelap
