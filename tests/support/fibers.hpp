#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <queue>
#include <vector>
#include <wirelap/job/clock.hpp>

namespace wirelap::sim {

/// Runs many ranks in one thread on a virtual clock. Each has a stack of its own, so blocking calls
/// work as they do in a real job.
class Scheduler {
 public:
  Scheduler();
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  /// Runs `body` as each rank. Rethrows the first exception of any rank, and throws on a deadlock.
  void run(int ranks, const std::function<void(int rank)>& body);

  [[nodiscard]] Duration now() const { return now_; }
  [[nodiscard]] int current() const { return current_; }
  void at(Duration time, std::function<void()> event);

  /// Suspends the current rank for `time` on the virtual clock.
  void sleep(Duration time);
  void sleep_until_woken();
  void wake(int rank);

 private:
  struct Fiber;
  struct Event {
    Duration time;
    std::uint64_t order;
    std::function<void()> action;
    bool operator<(const Event& other) const {
      return time != other.time ? time > other.time : order > other.order;
    }
  };

  static void enter();
  void resume(int rank);
  void suspend();

  std::vector<std::unique_ptr<Fiber>> fibers_;
  std::unique_ptr<Fiber> home_;
  std::priority_queue<Event> events_;
  std::function<void(int)> body_;
  std::exception_ptr error_;
  Duration now_{};
  std::uint64_t order_ = 0;
  int current_ = -1;
  bool cancelling_ = false;
};

}  // namespace wirelap::sim
