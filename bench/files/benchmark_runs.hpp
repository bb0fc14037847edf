#pragma once

// Makes rows of Google Benchmark's runs, whether they come from its JSON or from its reporter.

#include <map>
#include <string>
#include <string_view>
#include <vector>
#include <wirelap/results/results.hpp>

#include "files/vocabulary.hpp"

namespace wirelap {

/// One repetition of a benchmark, or a statistic over its repetitions.
struct BenchmarkRun {
  /// Takes `real_time` or a counter, under its key in the JSON. Ignores a value that is not finite,
  /// and Google Benchmark's bookkeeping, such as `iterations`.
  void set_number(std::string_view key, double value);
  /// Marks the run as skipped if `is_skip` or if the message has the prefix of a skip, and
  /// otherwise as failed.
  void set_message(const std::string& message, bool is_skip);

  std::string name{};
  std::string label{};
  std::string statistic{};  ///< As in "median". Empty for a repetition.
  Status status = Status::ok;
  std::string reason{};
  double real_time = 0;
  std::size_t time_unit = 0;  ///< 0 to 3, for ns, us, ms and s.
  std::map<std::string, double> counters{};
};

/// Returns a row for each benchmark of a job of `ranks`. `context` holds the `facts::fixture`,
/// which the results leave out.
Results results_of_benchmarks(Context context, int ranks, const std::vector<BenchmarkRun>& runs,
                              const MetricUnits& units);

}  // namespace wirelap
