#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <memory>
#include <mutex>
#include <ostream>

namespace wirelap::gbench {

/// Passes Google Benchmark's reports on to one of its own reporters, and counts the outcomes.
class Reporter final : public benchmark::BenchmarkReporter {
 public:
  /// For the display, on rank 0 if `shows`. `on_benchmark_end` follows a benchmark's last
  /// repetition.
  Reporter(bool shows, bool as_csv, std::function<void()> on_benchmark_end);
  /// For the file of `--benchmark_out`, in the format of that name.
  explicit Reporter(const std::string& format);

  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

  /// Writes the runs that were held back. Any thread may call it.
  void flush();

  [[nodiscard]] bool lost_output() const { return lost_output_; }
  [[nodiscard]] bool any_failed() const { return failed_ > 0; }
  [[nodiscard]] bool all_skipped() const { return skipped_ > 0 && measured_ + failed_ == 0; }

 private:
  std::unique_ptr<BenchmarkReporter> for_file_;
  BenchmarkReporter* next_;
  /// The CSV reporter takes its columns from the first runs that it gets, and aborts on a later
  /// counter. So it gets all runs at once, at the end.
  bool holds_back_;
  std::function<void()> on_benchmark_end_;
  std::mutex mutex_;
  std::vector<Run> held_;
  std::ostream nowhere_{nullptr};
  bool lost_output_ = false;
  std::size_t measured_ = 0;
  std::size_t skipped_ = 0;
  std::size_t failed_ = 0;
};

}  // namespace wirelap::gbench
