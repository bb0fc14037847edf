#pragma once

// overlap: communication alone, computation alone, and the two together.
// docs/reference/tests/overlap.md has the definition.

#include <wirelap/coro/window.hpp>
#include <wirelap/measure/common_start.hpp>
#include <wirelap/suites/line_up.hpp>
#include <wirelap/suites/parts/bound_operation.hpp>
#include <wirelap/suites/parts/one_sided.hpp>
#include <wirelap/suites/parts/test_entry.hpp>
#include <wirelap/suites/schedule/work.hpp>

#include "axes.hpp"
#include "facts.hpp"

namespace wirelap::detail::overlap_test {

// The series that a reading has besides `time`, which covers communication and work together.
inline constexpr const char* comm_time = "comm_time";
inline constexpr const char* work_time = "work_time";
inline constexpr const char* post_time = "post_time";
inline constexpr const char* poll_time = "poll_time";
inline constexpr const char* wait_time = "wait_time";
/// A series that does not become a metric: see `HiddenTimes::error`.
inline constexpr const char* hidden_time_error = "hidden_time_error";

/// A metric: the work's measured time, divided by the time that `--work` asked for.
inline constexpr const char* work_vs_asked = "work_vs_asked";

extern const PatternInfo pattern_info;

/// Whether this rank is on the side that `--side` names.
bool computes(const PatternParts& parts);

/// Gives `traits` the series above, and the metrics that come from them.
void add_overlap_metrics(const CaseKey& key, ClockQuality clock, CaseTraits& traits);

/// Returns the steps in each of `stretches` that together last as long as `work` asks.
/// `communicate(n)` runs n iterations, and `time_work(n)` times n steps. Collective.
std::size_t steps_of_work(Job& job, axes::WorkAmount work, std::size_t stretches,
                          const std::function<Reading(std::size_t)>& communicate,
                          const std::function<double(std::size_t)>& time_work);

/// The time that each iteration of a batch hid: the communication alone plus the work alone, minus
/// the two together.
class HiddenTimes {
 public:
  void add(Duration hidden) {
    ++count_;
    sum_ += seconds(hidden);
    squares_ += seconds(hidden) * seconds(hidden);
  }
  /// Returns three standard errors of the mean hidden time, or infinity with under three times.
  [[nodiscard]] double error() const;

 private:
  double count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

/// Hides the operation's type, so that one `OverlapLoop` serves all operations. A virtual call is
/// negligible beside an operation that is long enough to overlap.
template <Transport T>
struct AnyOperation {
  virtual ~AnyOperation() = default;
  virtual void choose_root() = 0;
  virtual void choose_buffers() = 0;
  virtual void post(Window<Network<T>>& window) = 0;
};

template <Transport T>
class OverlapLoop {
  using Net = Network<T>;

 public:
  OverlapLoop(PatternParts& parts, AnyOperation<T>& operation)
      : parts_(parts),
        net_(parts.net<T>()),
        operation_(operation),
        window_(net_),
        start_(net_.whole(), parts.backend),
        computes_(computes(parts)),
        pauses_(axes::polls.of(parts.planned)),
        polls_(parts.planned.key.mode == Mode::nonblocking) {}

  /// Chooses the amount of work. Both modes share it through `calibration`, or the ratio of their
  /// times would mean nothing.
  void calibrate(std::any& calibration, Fields& resolved) {
    start_.synchronize();
    start_.calibrate();
    if (axes::work_kind.of(parts_.planned) == axes::WorkKind::memory) work_.use_memory();
    if (!calibration.has_value()) {
      calibration = steps_of_work(
          net_.job(), axes::work.of(parts_.planned), pauses_ + 1,
          [this](std::size_t iterations) { return run(iterations); },
          [this](std::size_t steps) { return time_work(steps); });
    }
    stretch_ = std::any_cast<std::size_t>(calibration);
    facts::work_steps.set(resolved, stretch_ * (pauses_ + 1));
  }

  Reading run(std::size_t iterations, std::span<double> laps = {}) {
    adopt_mode(net_, parts_.planned.key);
    start_.synchronize();
    Totals totals;
    const Duration start = net_.now();
    const Roles& roles = parts_.roles;
    const bool communicates = roles.site.origin || (roles.site.target && !roles.target_is_passive);
    net_.run(iterate(iterations, computes_ || communicates ? laps : laps.first(0), totals));
    line_up(net_.whole());

    Reading reading;
    reading.elapsed = seconds(net_.now() - start);
    const auto each = [&](Duration total, std::size_t clock_reads = 1) {
      return seconds(total) / static_cast<double>(iterations) -
             static_cast<double>(clock_reads) * net_.job().clock().cost;
    };
    if (computes_) reading.set(work_time, each(totals.computing));
    if (!computes_ && !communicates) return reading;
    reading.time = each(totals.together);
    reading.set(comm_time, each(totals.communicating));
    reading.set(post_time, each(totals.posting));
    reading.set(poll_time, each(totals.polling, computes_ && polls_ ? pauses_ : 0));
    reading.set(wait_time, each(totals.waiting));
    reading.set(hidden_time_error, totals.hidden.error());
    return reading;
  }

 private:
  struct Totals {
    Duration communicating{}, computing{}, together{}, posting{}, polling{}, waiting{};
    HiddenTimes hidden{};
  };

  /// Each iteration times the communication, the work, and both together. Between these a rank is
  /// in `start_together`, which is where a passive target makes progress.
  Task iterate(std::size_t count, std::span<double> laps, Totals& totals) {
    const Site& site = parts_.roles.site;
    const Slot& slot = parts_.slots.front();
    const bool flushes = site.origin && site.completion == Completion::local;
    for (std::size_t iteration = 0; iteration < count; ++iteration) {
      parts_.before_use();
      operation_.choose_root();

      operation_.choose_buffers();
      Duration start = start_together();
      operation_.post(window_);
      co_await window_.wait();
      const Duration communicating = net_.now() - start;
      if (flushes) co_await flush_puts(net_, site, slot);

      start = start_together();
      compute([] {});
      const Duration computing = net_.now() - start;

      before_repeat();
      start = start_together();
      operation_.post(window_);
      compute([this] { window_.poll(); });
      co_await window_.wait();
      const Duration together = net_.now() - start;
      totals.communicating += communicating;
      totals.computing += computing;
      totals.together += together;
      if (!laps.empty()) laps[iteration] = seconds(together) - net_.job().clock().cost;
      totals.hidden.add(communicating + computing - together);
      if (flushes) co_await flush_puts(net_, site, slot);

      // Run both again to time the post, polls and wait, whose clock reads would inflate `time`.
      before_repeat();
      start = start_together();
      operation_.post(window_);
      totals.posting += net_.now() - start;
      compute([this, &totals] {
        const Duration before = net_.now();
        window_.poll();
        totals.polling += net_.now() - before;
      });
      start = net_.now();
      co_await window_.wait();
      totals.waiting += net_.now() - start;
      if (flushes) co_await flush_puts(net_, site, slot);
    }
  }

  /// Waits for the next common start, and returns the time at which this rank saw it. A rank still
  /// in a barrier would progress the others' traffic, which would look like overlap.
  Duration start_together() {
    // A sender finishes before its receiver. Its next message would slow the receiver in the
    // communication alone, but not beside the work, and that too would look like overlap.
    start_.poll_until(net_.now() + start_.lead);
    return compute_until(net_, start_.agree());
  }

  void before_repeat() {
    if (parts_.before_use()) operation_.choose_root();  // Fresh data is for a new root.
    operation_.choose_buffers();
  }

  /// The polls cut the work into equal stretches. A blocking program has nothing to poll for.
  [[gnu::always_inline]] void compute(auto poll) {
    if (!computes_) return;
    for (std::size_t done = 0; done < pauses_; ++done) {
      work(stretch_);
      if (polls_) poll();
    }
    work(stretch_);
  }

  void work(std::size_t steps) { work_.run_on(net_, steps); }

  double time_work(std::size_t steps) {
    const Duration start = net_.now();
    work(steps);
    return seconds(net_.now() - start) - net_.job().clock().cost;
  }

  PatternParts& parts_;
  Net& net_;
  AnyOperation<T>& operation_;
  Window<Net> window_;
  CommonStart<Net> start_;
  Work work_;
  bool computes_;
  std::size_t pauses_;  ///< The breaks in the work: the value of `--polls`.
  bool polls_;
  std::size_t stretch_ = 0;  ///< Steps of work between two polls.
};

template <class B>
class Overlap final : public Pattern, AnyOperation<typename B::TransportType> {
  using T = typename B::TransportType;

 public:
  Overlap(PatternParts& parts, const B& binder)
      : roles_(parts.roles), slots_(parts.slots), operation_(parts, binder), loop_(parts, *this) {}

  void calibrate(std::any& calibration, Fields& resolved) override {
    loop_.calibrate(calibration, resolved);
  }
  Reading run(std::size_t iterations, std::span<double> laps) override {
    return loop_.run(iterations, laps);
  }

 private:
  void choose_root() override { operation_.rotate_roots(1); }
  void choose_buffers() override {
    if (!slots_.rotates()) return;
    operation_.rotate_issues(1);
    operation_.rotate_arrivals(1);
  }
  void post(Window<Network<T>>& window) override {
    if constexpr (B::shape == Shape::message) {
      if (roles_.site.target) window.post(operation_.arrival());
    }
    if (roles_.issues) window.post(operation_.issue());
  }

  const Roles& roles_;
  const Slots& slots_;
  BoundOperation<B> operation_;
  OverlapLoop<T> loop_;
};

/// Throws `UsageError` if the watchdog would take the work for a hang.
void refuse_endless_work(const Settings& settings);
std::vector<Group> plan(const PlanRequest& request);
/// Gives a row that has `vs_blocking` the metric `gain`.
void add_gain(Row& row);
/// Adds `gain` to each nonblocking row. Clears `overlap` where that of the blocking row, the
/// control, is unknown or far from zero. Warns where the work's time is far from `--work`.
void judge_group(std::vector<Row>& rows, const Placement& placement);
std::vector<std::string> findings(Rows rows);
std::vector<Answer> advice(Rows rows);

struct Entry : TestEntry {
  static constexpr const char* name = "overlap";
  static constexpr bool is_pattern = true;
  static Test test();

  template <Implementation I, class Op, Transport T>
  static CaseKernelFactory kernels() {
    return kernels_for<Overlap, I, Op, T>(pattern_info);
  }
};

}  // namespace wirelap::detail::overlap_test
