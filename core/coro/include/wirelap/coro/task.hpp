#pragma once

#include <coroutine>
#include <cstddef>
#include <exception>
#include <utility>

namespace wirelap {
namespace detail {

/// Coroutine frames are recycled per thread, so a steady state makes no heap allocation.
void* allocate_frame(std::size_t bytes);
void free_frame(void* frame, std::size_t bytes) noexcept;

}  // namespace detail

/// A lazy coroutine without a result. It runs when it is awaited or started.
class [[nodiscard]] Task {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct promise_type {
    struct Final : std::suspend_always {
      static std::coroutine_handle<> await_suspend(Handle self) noexcept {
        const auto parent = self.promise().parent;
        return parent ? parent : std::noop_coroutine();
      }
    };

    // NOLINTNEXTLINE(misc-new-delete-overloads): a coroutine frame is freed by the sized form.
    static void* operator new(std::size_t bytes) { return detail::allocate_frame(bytes); }
    static void operator delete(void* frame, std::size_t bytes) noexcept {
      detail::free_frame(frame, bytes);
    }

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    Final final_suspend() noexcept { return {}; }
    void return_void() noexcept {}

    /// If no coroutine awaits this task yet, the error goes at once to whoever resumed it. A stored
    /// error might never be seen: the parent may be awaiting a task that needs this one's messages.
    void unhandled_exception() {
      if (!parent) throw;
      error = std::current_exception();
    }

    std::coroutine_handle<> parent;
    std::exception_ptr error;
    bool started = false;
  };

  /// Runs the child inline: symmetric transfer grows the stack in unoptimised g++ builds.
  struct Awaiter {
    [[nodiscard]] bool await_ready() const {
      start(child);
      return child.done();
    }
    void await_suspend(std::coroutine_handle<> parent) const { child.promise().parent = parent; }
    void await_resume() const {
      if (child.promise().error) [[unlikely]] {
        std::rethrow_exception(child.promise().error);
      }
    }
    Handle child;
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Task& operator=(Task&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task() {
    if (handle_) handle_.destroy();
  }

  /// Runs the task to its first suspension, unless it has started already.
  void start() { start(handle_); }
  [[nodiscard]] bool done() const { return handle_.done(); }
  [[nodiscard]] std::coroutine_handle<> coroutine() const { return handle_; }
  Awaiter operator co_await() const { return {handle_}; }

 private:
  explicit Task(Handle handle) : handle_(handle) {}
  static void start(Handle handle) {
    if (!std::exchange(handle.promise().started, true)) handle.resume();
  }

  Handle handle_;
};

}  // namespace wirelap
