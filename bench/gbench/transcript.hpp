#pragma once

#include <benchmark/benchmark.h>

#include <mutex>
#include <sstream>
#include <wirelap/measure/registry.hpp>
#include <wirelap/results/results.hpp>

#include "results/read.hpp"

namespace wirelap::gbench {

/// The runs so far, for `-o`. They go through Google Benchmark's JSON, so that they give the very
/// rows that a file of `--benchmark_out` does.
class Transcript {
 public:
  Transcript() { json_.SetOutputStream(&text_); }

  void start(const benchmark::BenchmarkReporter::Context& context) {
    const std::scoped_lock lock(mutex_);
    json_.ReportContext(context);
  }
  void add(const std::vector<benchmark::BenchmarkReporter::Run>& runs) {
    const std::scoped_lock lock(mutex_);
    json_.ReportRuns(runs);
  }

  /// Nothing before the start. Any thread may call it.
  std::optional<Results> results(const Registry& registry, bool complete) {
    const std::scoped_lock lock(mutex_);
    if (text_.view().empty()) return std::nullopt;
    Results read = parse_results(text_.str() + "]}", "the benchmarks", metric_units(registry));
    read.complete = complete;
    return read;
  }

 private:
  std::mutex mutex_;
  std::ostringstream text_;
  benchmark::JSONReporter json_;
};

}  // namespace wirelap::gbench
