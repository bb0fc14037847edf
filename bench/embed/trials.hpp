#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>
#include <wirelap/gbench.hpp>
#include <wirelap/plan/common_axes.hpp>
#include <wirelap/session.hpp>

#include "files/benchmark_keys.hpp"
#include "launch/rank_process.hpp"
#include "measure/case_state.hpp"

namespace wirelap::gbench {

/// Google Benchmark registers fixtures before `main`, when nobody knows the command line yet. This
/// disables those whose back end or mode the plan leaves out, and adds the plan's kinds of memory.
void fit_fixtures_to(const Plan& plan);

/// This rank's part in a run of benchmarks. A trial is one call of a benchmark's function. Google
/// Benchmark runs on every rank, and the ranks stay in step only if each trial gives all of them
/// the same time and the same skip.
class Trials {
 public:
  /// `mode` is for the fixtures that name none.
  Trials(cli::RankProcess& process, Session& session, const Plan& plan, Mode mode);
  Trials(const Trials&) = delete;
  Trials& operator=(const Trials&) = delete;
  ~Trials();

  /// Throws unless `gbench::run` is running.
  static Trials& current();

  [[nodiscard]] Job& job() { return process_.job(); }
  [[nodiscard]] Mode default_mode() const { return mode_; }
  /// The first value of `--wait`.
  [[nodiscard]] Wait wait() const { return plan_.spec.settings.value(axes::wait); }
  /// The plan's back end of `family`, or its first if `family` is empty. Throws `Unsupported` if
  /// the command line leaves the family out.
  [[nodiscard]] const BackendChoice& backend_of(const std::string& family) const;
  Backend& open(const BackendChoice& choice, Needs needs);

  /// If `body` skips or returns early on any rank, the trial ends as skipped on all. An exception
  /// that the ranks have not agreed on ends the job.
  void trial(benchmark::State& state, const std::string& name, const std::function<void()>& body);
  /// Call this before each collective step of a trial. It unwinds the body if any rank has left.
  void sync_or_leave();
  /// Gives Google Benchmark its iterations, and the time that they took on the slowest rank.
  static void report(benchmark::State& state, double seconds);

  /// Registers a benchmark for each case of the plan.
  void add_cases(const std::function<void(Benchmark*)>& configure = {});

  /// Call this after a benchmark's last repetition, as often as you like. Returns the failure that
  /// the ranks agreed on in any of its trials, or "".
  std::string end_benchmark(const std::string& name);

  /// Ends the run, in step with the other ranks.
  void close();
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  struct TrialStatus {
    bool all_left;
    bool any_left;
    int first_skipping;
    int first_objecting;  ///< The first rank that reported an error after it had measured.
  };
  TrialStatus gather(bool left, bool skipping, bool objecting = false);
  [[nodiscard]] std::size_t affordable(std::size_t iterations) const;
  void run_case(benchmark::State& state, const Group& group, const std::string& name);

  cli::RankProcess& process_;
  Session& session_;
  const Plan& plan_;
  Mode mode_;
  /// The case whose trials are under way, and what they have learned of it.
  const Group* current_ = nullptr;
  detail::CaseState state_;
  double timed_each_ = 0;  ///< The timed seconds for an iteration of the last trial.
  double wall_each_ = 0;   ///< The same iteration's wall seconds, with the untimed work.
  /// After a skip, Google Benchmark would time the other repetitions with a single iteration.
  bool skips_repetitions_ = false;
  double trial_mark_ = 0;
  bool failed_ = false;
  std::string failure_;                          ///< Of the benchmark that is under way.
  std::map<std::string, std::string> failures_;  ///< Of those that have ended, by their names.
  std::set<std::string> warned_;
};

}  // namespace wirelap::gbench
