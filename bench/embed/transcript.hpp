#pragma once

#include <benchmark/benchmark.h>

#include <mutex>
#include <sstream>

#include "command/recorder.hpp"
#include "files/read.hpp"

namespace wirelap::gbench {

/// Keeps the files of `-o` up to date. The runs go through Google Benchmark's JSON, so that they
/// give the very rows that a file of `--benchmark_out` does.
class Transcript {
 public:
  Transcript(const Registry& registry, const cli::Words& files)
      : units_(metric_units(registry)), recorder_(registry, files, [](const Results&) {}) {
    json_.SetOutputStream(&text_);
  }

  void start(const benchmark::BenchmarkReporter::Context& context) {
    const std::scoped_lock lock(mutex_);
    json_.ReportContext(context);
  }
  void add(const std::vector<benchmark::BenchmarkReporter::Run>& runs) {
    const std::scoped_lock lock(mutex_);
    json_.ReportRuns(runs);
    recorder_.save_now_and_then([this] { return results(false); });
  }
  /// False if a file could not be written. Any thread may call it.
  bool finish(bool complete) {
    const std::scoped_lock lock(mutex_);
    if (text_.view().empty()) return true;
    const Results all = results(complete);
    return recorder_.finish(&all);
  }

 private:
  [[nodiscard]] Results results(bool complete) const {
    Results read = parse_results(text_.str() + "]}", "the benchmarks", units_);
    read.complete = complete;
    return read;
  }

  MetricUnits units_;
  cli::Recorder recorder_;
  std::mutex mutex_;
  std::ostringstream text_;
  benchmark::JSONReporter json_;
};

}  // namespace wirelap::gbench
