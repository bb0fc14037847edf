#pragma once

#include <memory>
#include <optional>
#include <wirelap/plan/registry.hpp>

#include "job/rendezvous.hpp"
#include "job/watchdog.hpp"
#include "launch/console.hpp"

namespace wirelap::cli {

/// How a process finds its job, and its place in it.
struct JobSettings {
  Duration timeout{};
  std::vector<int> cpus{};
  int ranks = 0;  ///< How many ranks to start, or to listen for.
  bool ranks_are_asked =
      false;  ///< The user gave `ranks`, so a launcher must have started as many.
  /// Where the ranks meet, if not through the registry's launcher.
  std::optional<Rendezvous> rendezvous{};
  bool listens = false;
  std::vector<const BackendFamily*> families{};  ///< The back ends that the run will use.
  Settings run_settings{};  ///< Names the devices, which a rank takes before it joins.
  std::optional<ThreadLevel> thread_level{};
  bool chooses_algorithms = false;  ///< The run forces algorithms of the launcher's library.

  /// Makes a rank that `launch` started without a launcher meet the others where it was told to.
  void meet_as_told();
  /// Makes the tasks of a Slurm step meet at an address that follows from the step's variables, if
  /// they have no other way and do not need the registry's launcher.
  void meet_through_slurm(const Registry& registry);
};

/// This process as one rank of a job, under a watchdog.
class RankProcess {
 public:
  /// Joins the job. A failure to do so ends the process. A rank that connects to a listener gets
  /// the listener's `line`.
  RankProcess(const Registry& registry, const JobSettings& settings, Words line = {});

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

}  // namespace wirelap::cli
