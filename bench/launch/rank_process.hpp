#pragma once

#include <memory>
#include <optional>
#include <wirelap/plan/registry.hpp>

#include "launch/arguments.hpp"
#include "job/rendezvous.hpp"
#include "job/watchdog.hpp"

namespace wirelap::cli {

namespace options {

/// Processors as taskset writes them: "3", "0-7", or for every other one "0-7:2".
struct CpuRange {
  static CpuRange parse(std::string_view text);
  [[nodiscard]] Value stored() const;

  int first = 0;
  int last = 0;
  int step = 1;
};

inline constexpr Axis<std::uint64_t> ranks{
    .name = "ranks",
    .placeholder = "N",
    .help = "Ranks to start on this host, or to wait for with --listen",
    .default_text = "2",
    .parse = count_between<1, 1'000'000>,
    .kind = AxisKind::setting,
    .letter = 'n'};
inline constexpr auto listen = text_option(
    "listen", "HOST:PORT", "Be rank 0 of a job without MPI; WIRELAP_TOKEN, where set, must match");
inline constexpr auto connect =
    text_option("connect", "HOST:PORT", "Join the job that listens there, and run its plan");
inline constexpr Axis<CpuRange> cpus{
    .name = "cpus",
    .placeholder = "LIST",
    .help = "Bind a host's ranks to these processors, as in 0,2 or 0-7, where the launcher did not",
    .parse = CpuRange::parse,
    .kind = AxisKind::list};

}  // namespace options

/// Those, and `--timeout`.
std::vector<AnyAxis> job_options();

/// How a process finds its job, and its place in it.
struct JobSettings {
  Duration timeout{};
  std::vector<int> cpus{};
  std::optional<int> ranks{};  ///< Where they were asked for.
  /// Where the ranks meet, if not through the registry's launcher.
  std::optional<Rendezvous> rendezvous{};
  bool listens = false;
  std::vector<const BackendFamily*> families{};  ///< Those that the run will use.
  Settings run_settings{};  ///< For the devices, which a rank takes before it joins.

  /// Throws `UsageError`.
  static JobSettings from(const Arguments& arguments);
  /// Makes the tasks of a Slurm step meet by its variables, where they have no other way and do not
  /// need the registry's launcher.
  void meet_through_slurm(const Registry& registry);
  [[nodiscard]] int ranks_to_start() const;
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
