#pragma once

#include <functional>
#include <string>
#include <vector>
#include <wirelap/gbench.hpp>

#include "../cli/membership.hpp"
#include "measure/runner.hpp"

namespace wirelap::gbench {

/// What a skip's message starts with. Google Benchmark 1.7 knows only errors.
inline constexpr std::string_view skip_prefix = "skipped: ";

/// This rank's part in a run of benchmarks. Google Benchmark runs on every rank, and stays in step
/// only while all see the same times and the same skips: that is what a trial sees to.
class Session {
 public:
  Session(cli::Membership& member, const Registry& registry,
          const std::vector<BackendChoice>& backends, Mode mode);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Throws unless `gbench::run` is running.
  static Session& current();

  [[nodiscard]] Job& job() { return member_.job(); }
  [[nodiscard]] Mode default_mode() const { return mode_; }
  /// Of that family, or the first. Throws `Unsupported` if the command line leaves it out.
  [[nodiscard]] const std::string& backend_name(const std::string& family) const;
  Backend& open(const std::string& name, Needs needs);

  /// One call of a benchmark's function. If `body` skips or returns early on any rank, the trial
  /// ends as skipped on all. An exception that the ranks have not agreed on ends the job.
  void trial(benchmark::State& state, const std::string& name, const std::function<void()>& body);
  /// Before each collective step of a trial. It leaves the body if another rank has left it.
  void meet();
  /// Gives Google Benchmark its iterations, and the time that they took on the slowest rank.
  static void report(benchmark::State& state, double seconds);

  /// Registers a benchmark for each case.
  void add_cases(std::span<const Group> plan,
                 const std::function<void(Benchmark*)>& configure = {});
  /// As `wirelap run` would, between two benchmarks.
  std::vector<Row> measure(const Group& group);

  /// Ends the run, in step with the others.
  void close();
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  struct Meeting {
    bool all_left;
    bool any_left;
    int first_skipping;
  };
  Meeting gather(bool left, bool skipping);
  void run_case(benchmark::State& state, const Group& group, const std::string& name);

  cli::Membership& member_;
  std::vector<std::string> names_;
  Mode mode_;
  Runner runner_;
  const Group* prepared_ = nullptr;
  double trial_mark_ = 0;
  bool failed_ = false;
};

}  // namespace wirelap::gbench
