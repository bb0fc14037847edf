#pragma once

#include <coroutine>
#include <utility>

namespace wirelap::detail {

/// A suspended coroutine and the test for what it awaits. It lives in that coroutine's frame.
struct Waiter {
  /// Tests for completion. With `may_block`, nothing else waits, so it may use the library's wait.
  bool (*finished)(Waiter&, bool may_block);
  std::coroutine_handle<> coroutine;
  Waiter* next;
};

/// The progress loop: a list of the coroutines that wait for the network. Only it resumes them.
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

  /// Tests each waiter once, in order, and returns whether any was resumed. The list is detached
  /// first, so a resumed coroutine may wait again or call this itself.
  [[gnu::always_inline]] bool poll_waiters(bool may_block) {
    Waiter* waiter = std::exchange(head_, nullptr);
    tail_ = &head_;
    const unsigned generation = generation_;
    may_block = may_block && waiter != nullptr && waiter->next == nullptr;
    bool resumed = false;
    while (waiter != nullptr) {
      Waiter& current = *std::exchange(waiter, waiter->next);
      const bool finished = current.finished(current, may_block);
      --waiting_;
      if (finished) {
        resumed = true;
        std::exchange(current.coroutine, {}).resume();
        if (generation != generation_) break;
      } else {
        add(current);
      }
    }
    return resumed;
  }

  [[nodiscard]] bool empty() const { return head_ == nullptr; }
  /// Unlike `empty`, this also sees the waiters that a running `poll_waiters` has detached.
  [[nodiscard]] bool has_no_waiters() const { return waiting_ == 0; }

  /// Forgets every waiter, also those that a running `poll_waiters` has detached.
  void clear() {
    ++generation_;
    waiting_ = 0;
    head_ = nullptr;
    tail_ = &head_;
  }

 private:
  Waiter* head_ = nullptr;
  Waiter** tail_ = &head_;
  unsigned waiting_ = 0;
  unsigned generation_ = 0;  ///< Changes with `clear`, which a resumed coroutine may call.
};

}  // namespace wirelap::detail
