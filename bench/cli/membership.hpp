#pragma once

#include <memory>
#include <optional>
#include <wirelap/measure/registry.hpp>

#include "arguments.hpp"
#include "job/rendezvous.hpp"
#include "job/watchdog.hpp"

namespace wirelap::cli {

/// How a process finds its job, and its place in it.
struct JobSettings {
  Duration timeout = std::chrono::seconds(60);
  std::vector<int> cpus{};
  std::optional<int> ranks{};
  /// Where the ranks meet, if not through the registry's launcher.
  std::optional<Meeting> meeting{};
  bool listens = false;

  /// Throws `UsageError`.
  static JobSettings from(const Options& options);
};

/// This process as one rank of a job, under a watchdog.
class Membership {
 public:
  /// Joins the job. A failure to do so ends the process. A rank that connects to a listener gets
  /// the listener's `line`.
  Membership(const Registry& registry, const JobSettings& settings, Words line = {});

  [[nodiscard]] Job& job() { return *job_; }
  [[nodiscard]] Watchdog& watchdog() { return watchdog_; }
  [[nodiscard]] const Words& line() const { return line_; }

  /// Binds a host's ranks to `cpus`, where the launcher has not. Collective; it makes a new `job`.
  void bind(const std::vector<int>& cpus);

  /// Runs `work`, and leaves the job with the worst code that any rank's work gave. A `UsageError`
  /// must be thrown on all ranks, as `together` does. Any other exception ends the process.
  ExitCode work_and_leave(const std::function<ExitCode()>& work);

 private:
  void join(const Registry& registry, const JobSettings& settings);
  void start_job();

  Watchdog watchdog_;
  Words line_;
  bool own_terminal_;  ///< No launcher merges this rank's output with the others'.
  std::unique_ptr<Control> control_;
  std::unique_ptr<Job> job_;
};

/// Throws a `UsageError` on all ranks unless they have the same `own`.
void require_same(Job& job, const std::string& own, const char* what, const char* remedy);

}  // namespace wirelap::cli
