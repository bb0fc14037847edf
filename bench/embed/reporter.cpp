#include "embed/reporter.hpp"

#include "embed/trials.hpp"

namespace wirelap::gbench {
namespace {

template <class Run>
Status status_of(const Run& run) {
  if constexpr (requires { run.skip_message; }) {
    if (run.skipped == decltype(run.skipped)::NotSkipped) return Status::ok;
    return run.skipped == decltype(run.skipped)::SkippedWithError ? Status::failed
                                                                  : Status::skipped;
  } else {
    if (!run.error_occurred) return Status::ok;
    return benchmark_keys::skip_in(run.error_message) ? Status::skipped : Status::failed;
  }
}

std::unique_ptr<benchmark::BenchmarkReporter> file_reporter(const std::string& format) {
  if (format == "console")
    return std::make_unique<benchmark::ConsoleReporter>(benchmark::ConsoleReporter::OO_None);
  if (format != "csv") return std::make_unique<benchmark::JSONReporter>();
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  return std::unique_ptr<benchmark::BenchmarkReporter>(new benchmark::CSVReporter);
#pragma GCC diagnostic pop
}

}  // namespace

Reporter::Reporter(const std::string& format, bool shows)
    : next_(shows ? benchmark::CreateDefaultDisplayReporter() : nullptr), format_(format) {
  if (shows) return;
  SetOutputStream(&nowhere_);
  SetErrorStream(&nowhere_);
}

Reporter::Reporter(const std::string& format)
    : for_file_(file_reporter(format)), next_(for_file_.get()), format_(format) {}

bool Reporter::ReportContext(const Context& context) {
  if (next_ == nullptr) return true;
  next_->SetOutputStream(&GetOutputStream());
  next_->SetErrorStream(&GetErrorStream());
  if (format_ == "json") before_json();
  const bool goes_on = next_->ReportContext(context);
  if (transcript == nullptr) return goes_on;
  before_json();
  transcript->start(context);
  return goes_on;
}

void Reporter::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    const Status status = status_of(run);
    ++(status == Status::ok ? measured_ : status == Status::skipped ? skipped_ : failed_);
  }
  if (on_benchmark_end) on_benchmark_end();
  if (transcript != nullptr) transcript->add(runs);
  if (next_ == nullptr) return;
  if (format_ != "csv") return next_->ReportRuns(runs);
  const std::scoped_lock lock(mutex_);
  held_.insert(held_.end(), runs.begin(), runs.end());
}

void Reporter::flush() {
  const std::scoped_lock lock(mutex_);
  if (held_.empty()) return;
  next_->ReportRuns(std::exchange(held_, {}));
  GetOutputStream().flush();
}

void Reporter::Finalize() {
  flush();
  if (next_ == nullptr) return;
  next_->Finalize();
  lost_output_ = !GetOutputStream().flush();
}

}  // namespace wirelap::gbench
