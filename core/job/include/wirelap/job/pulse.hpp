#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <utility>
#include <wirelap/duration.hpp>

namespace wirelap {

/// How a rank shows that it is making progress. The watchdog, a thread that enforces the timeout,
/// sets a flag at each tick, and the next completed operation clears it: one load on the hot path.
class Pulse {
 public:
  /// Call this when an operation has completed.
  [[gnu::always_inline]] void beat() {
    if (asked_.load(std::memory_order_relaxed)) [[unlikely]] {
      answer();
    }
  }

  /// Call this after a stretch of timed work. An answer may enter the library, and so would advance
  /// transfers that the measured program leaves alone. It is therefore left to the next operation,
  /// unless none has completed for a whole tick.
  void beat_after_work() {
    if (overdue_.load(std::memory_order_relaxed)) beat();
  }

  /// Call this when a poll found nothing. If ranks share cores, it yields to the awaited rank.
  [[gnu::always_inline]] void relax() const {
    if (yields_) [[unlikely]] {
      std::this_thread::yield();
    }
  }

  /// Whether `relax` yields the core.
  [[nodiscard]] bool yields() const { return yields_; }

  /// Adds `time` to the timeout, for waits that are known to be long.
  void allow_silence(Duration time) { silence_ = time; }

 private:
  friend class Job;
  friend class Watchdog;

  [[gnu::noinline, gnu::cold]] void answer() {
    asked_ = overdue_ = false;
    if (on_answer_) on_answer_();
  }

  std::atomic<bool> asked_ = false;
  std::atomic<bool> overdue_ = false;    ///< `asked_` has stayed set for a whole tick.
  std::atomic<bool> following_ = false;  ///< The rank waits for others, with no work of its own.
  std::atomic<unsigned> ticks_ = 0;
  std::atomic<Duration> silence_{};
  bool yields_ = false;
  std::function<void()> on_answer_;
};

}  // namespace wirelap
