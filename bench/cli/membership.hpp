#pragma once

#include <memory>
#include <optional>
#include <wirelap/measure/registry.hpp>

#include "job/watchdog.hpp"

namespace wirelap::cli {

/// `--timeout` and `--cpus`, which every program that joins a job takes.
struct JobSettings {
  Duration timeout = std::chrono::seconds(60);
  std::vector<int> cpus{};

  /// Throws `UsageError`.
  static JobSettings from(const Options& options);
};

/// This process as one rank of a job, under a watchdog.
class Membership {
 public:
  /// Joins the job that this process was started in, and binds it to its core. An error that the
  /// ranks cannot agree on ends the process.
  Membership(const Registry& registry, const JobSettings& settings);

  [[nodiscard]] Job& job() { return *job_; }
  [[nodiscard]] Watchdog& watchdog() { return watchdog_; }

  /// Runs `work`, and leaves the job with the worst code that any rank's work gave. A `UsageError`
  /// must be thrown on all ranks, as `together` does. Any other exception ends the process.
  ExitCode work_and_leave(const std::function<ExitCode()>& work);

 private:
  void bind(const std::vector<int>& cpus);

  Watchdog watchdog_;
  std::unique_ptr<Control> control_;
  std::unique_ptr<Job> job_;
  std::optional<UsageError> refusal_;
};

}  // namespace wirelap::cli
