#pragma once

// A session turns a `RunSpec` into a `Plan`, and a plan into `Results`. The command, the fixtures
// and the tests all measure through one. docs/reference/library.md has an example.

#include <exception>
#include <memory>
#include <span>
#include <string>
#include <wirelap/plan/registry.hpp>
#include <wirelap/plan/run_spec.hpp>
#include <wirelap/results/results.hpp>

namespace wirelap {
namespace detail {
struct CaseState;
}

/// Follows a run, to show progress or to save rows as they come. No call falls within a timing.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  /// Called at the start, and whenever the context may have changed. On rank 0 only.
  virtual void on_context(const Context& /*context*/) {}
  /// Called before each group is first measured.
  virtual void on_group(const Group& /*group*/) {}
  /// Called before each visit to a group. `pass` counts from 1 to `passes`.
  virtual void on_visit(const Group& /*group*/, std::size_t /*pass*/, std::size_t /*passes*/) {}
  /// Gets a group's rows so far, after each visit but the last, and a case's row as soon as its
  /// data is wrong. Later rows have the same keys.
  virtual void on_draft(std::span<const Row> /*rows*/) {}
  /// Gets a group's rows after its last visit. Tests may still reorder and add to the rows at the
  /// end of the run.
  virtual void on_rows(std::span<const Row> /*rows*/) {}
  /// Gets a line of progress for each interval of a long soak. On rank 0 only.
  virtual void on_interval(const std::string& /*line*/) {}
  /// Called when an error ends the run, while other ranks may be waiting for this one. Nothing has
  /// been freed yet, so this is the place to end the process.
  virtual void on_abort(const std::exception& /*error*/) {}
};

/// Plans and measures. Every call is collective, and so are making a session and destroying it. The
/// registry must outlive the session.
class Session {
 public:
  /// Runs on the ranks of the registry's launcher, or alone if it has none. A call that sees no
  /// progress for `axes::timeout` ends the process with a message and exit code 3.
  explicit Session(const Registry& registry);
  /// Runs in a job that exists already, and watches for no timeout itself.
  Session(const Registry& registry, Job& job);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  [[nodiscard]] Job& job() const;

  /// Throws `UsageError` on all ranks for a bad spec, or if the ranks have different plans.
  [[nodiscard]] Plan plan(RunSpec spec);

  /// A case that fails or cannot run gives a row that says so. Rank 0 has the whole results. The
  /// other ranks have the rows as they were sampled: without `per_rank`, a test's own additions or
  /// the context. An exception means that ranks are out of step, and ends the session's use.
  Results run(const Plan& plan);
  Results run(const Plan& plan, Observer& observer);

  /// Opens one of the plan's back ends for communication of your own, until the session's next
  /// call. `Limits::lacking` tells whether it has all of `needs`.
  Backend& open(const BackendChoice& backend, Needs needs = {});
  /// Closes what `open` or `sample` left open.
  void close();

  /// One sample of the group's only case, for a harness that chooses its own counts. `state`
  /// carries the data check and the calibration from one call to the next.
  Row sample(const Plan& plan, const Group& group, std::size_t iterations,
             detail::CaseState& state);

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace wirelap
