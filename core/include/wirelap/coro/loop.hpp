#pragma once

#include <coroutine>
#include <utility>

namespace wirelap::detail {

/// A suspended coroutine and the test for what it awaits. It lives in that coroutine's frame.
struct Waiter {
  /// With `may_block`, nothing else is waiting, so the test may use the library's own wait.
  bool (*finished)(Waiter&, bool may_block);
  std::coroutine_handle<> coroutine;
  Waiter* next;
};

/// The only place that resumes a coroutine which waits for the network.
class Loop {
 public:
  Loop() = default;
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  [[gnu::always_inline]] void add(Waiter& waiter) {
    ++waiting_;
    waiter.next = nullptr;
    *tail_ = &waiter;
    tail_ = &waiter.next;
  }

  /// Tests each waiter once, in order, and tells whether any was resumed. The list is detached
  /// first, so a resumed coroutine may wait again or call `turn` itself.
  [[gnu::always_inline]] bool turn(bool may_block) {
    Waiter* waiter = std::exchange(head_, nullptr);
    tail_ = &head_;
    const unsigned clearings = clearings_;
    may_block = may_block && waiter != nullptr && waiter->next == nullptr;
    bool resumed = false;
    while (waiter != nullptr) {
      Waiter& current = *std::exchange(waiter, waiter->next);
      const bool finished = current.finished(current, may_block);
      --waiting_;
      if (finished) {
        resumed = true;
        std::exchange(current.coroutine, {}).resume();
        if (clearings != clearings_) break;
      } else {
        add(current);
      }
    }
    return resumed;
  }

  [[nodiscard]] bool empty() const { return head_ == nullptr; }
  /// Also counts the waiters that a turn has yet to reach.
  [[nodiscard]] bool unused() const { return waiting_ == 0; }

  /// Forgets every waiter, also those that a turn has yet to reach.
  void clear() {
    ++clearings_;
    waiting_ = 0;
    head_ = nullptr;
    tail_ = &head_;
  }

 private:
  Waiter* head_ = nullptr;
  Waiter** tail_ = &head_;
  unsigned waiting_ = 0;
  unsigned clearings_ = 0;
};

}  // namespace wirelap::detail
