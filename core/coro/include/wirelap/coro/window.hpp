#pragma once

#include <coroutine>
#include <cstddef>
#include <span>
#include <vector>
#include <wirelap/coro/network.hpp>
#include <wirelap/coro/when_all.hpp>

namespace wirelap {

/// Posts any number of operations, and awaits them together with one resume. In blocking mode each
/// `post` completes before it returns. A window can be reused once it has been awaited.
template <Messaging Net>
class Window : detail::Waiter {
  using T = typename Net::TransportType;

 public:
  struct [[nodiscard]] Awaiter {
    [[nodiscard, gnu::always_inline]] bool await_ready() const { return window->ready(); }
    [[nodiscard, gnu::always_inline]] bool await_suspend(std::coroutine_handle<> waiting) const {
      return window->suspend(waiting);
    }
    void await_resume() const noexcept {}
    Window* window;
  };

  /// Up to `capacity` operations at a time need no allocation.
  explicit Window(Net& net, std::size_t capacity = 1)
      : Waiter{&Window::test, {}, nullptr},
        net_(net),
        transport_(net.transport()),
        batch_(net.transport(), capacity) {
    tasks_.reserve(capacity);
  }
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() {
    if (posted_ || !tasks_.empty()) net_.abandon();
  }

  template <class Op>
    requires Posts<T, Op>
  [[gnu::always_inline]] void post(const Op& op) {
    if (net_.blocking()) {
      net_.call(op);
    } else {
      start(op);
    }
  }

  /// Runs a composed operation to its first suspension. Its later steps need the progress loop.
  void post(Task task) {
    task.start();
    if (!task.done()) tasks_.push_back(std::move(task));
  }
  void post(const Recipe<Net> auto& recipe) { post(recipe(net_)); }
  template <class Op>
    requires detail::OnlyPortable<T, Op>
  void post(const Op& op) {
    post(net_.perform(op));
  }
  /// Posts what a network's member returns, as in `window.post(net.allreduce(...))`.
  template <class Unstarted>
    requires std::same_as<typename Unstarted::NetworkType, Net>
  [[gnu::always_inline]] void post(const Unstarted& awaiter) {
    if (awaiter.net_ == &net_) return post(awaiter.op_);
    post(detail::as_task(awaiter));
  }

  /// Posts each of `operations`, with the mode tested once. It is not inlined, because in a
  /// coroutine the loop's variables would live in the frame instead of registers.
  template <class Op>
  [[gnu::noinline]] void post_each(std::span<const Op> operations) {
    if constexpr (!Posts<T, Op>) {
      for (const Op& op : operations) post(op);
    } else if (Net& net = net_; net.blocking()) {
      for (const Op& op : operations) net.call(op);
    } else if (net.template must_translate<Op>()) {
      for (const Op& op : operations) start(op);
    } else {
      posted_ = true;
      T& transport = transport_;
      if constexpr (detail::PostsWindows<T, Op>) {
        transport.post_each(operations, batch_);
      } else {
        for (const Op& op : operations) transport.post(op, batch_);
      }
    }
  }

  /// Call `announce` before the send that makes the peer answer, and `claim` before `wait`. Exactly
  /// one of them posts the receive: `announce`, in both modes, if the transport wants its receives
  /// posted ahead of their messages (libfabric), and otherwise `claim` (MPI).
  template <class Receive>
  [[gnu::always_inline]] void announce([[maybe_unused]] const Receive& receive) {
    if constexpr (preposts<Receive>) start(receive);
  }
  template <class Receive>
  [[gnu::always_inline]] void claim([[maybe_unused]] const Receive& receive) {
    if constexpr (!preposts<Receive>) post(receive);
  }

  template <class Receive>
  [[gnu::noinline]] void announce_each(std::span<const Receive> receives) {
    for (const Receive& receive : receives) announce(receive);
  }
  template <class Receive>
  void claim_each([[maybe_unused]] std::span<const Receive> receives) {
    if constexpr (!preposts<Receive>) post_each(receives);
  }

  /// `claim` and `wait` in one, for a window that holds just this receive.
  template <class Receive>
  [[gnu::always_inline]] auto receive([[maybe_unused]] const Receive& announced) {
    if constexpr (preposts<Receive>) {
      return wait();
    } else {
      return net_.perform(announced);
    }
  }

  /// Completes when everything posted has.
  Awaiter wait() { return {this}; }

  /// Whether everything posted is complete. It never blocks, and advances no composed operation:
  /// `poll` does that.
  [[nodiscard]] bool done() {
    return (!posted_ || transport_.test(batch_)) && drop_finished_tasks();
  }

  /// Enters the library once on behalf of what is posted, and never blocks.
  void poll() {
    if (posted_ && !transport_.test(batch_) && T::test_makes_progress && tasks_.empty()) return;
    net_.poll();
  }

 private:
  template <class Receive>
  static constexpr bool preposts = T::preposts_receives && Posts<T, Receive>;

  template <class Op>
  [[gnu::always_inline]] void start(const Op& op) {
    net_.start(op, batch_);
    posted_ = true;
  }

  [[gnu::always_inline]] bool ready() {
    if (posted_) {
      if (net_.blocking()) {
        net_.spin_until_complete(batch_);
      } else if (!net_.finish_if_complete(batch_)) {
        return false;
      }
      posted_ = false;
    }
    if (tasks_.empty()) [[likely]] {
      return true;
    }
    return drop_finished_tasks();
  }

  [[gnu::always_inline]] bool suspend(std::coroutine_handle<> waiting) {
    if (net_.is_only_waiter(waiting) && tasks_.empty()) {
      posted_ = !net_.test_or_wait(batch_, true);
      return false;
    }
    coroutine = waiting;
    net_.loop().add(*this);
    return true;
  }

  static bool test(Waiter& waiter, bool may_block) {
    auto& self = static_cast<Window&>(waiter);
    if (self.posted_ && !self.net_.test_or_wait(self.batch_, may_block)) return false;
    self.posted_ = false;
    return self.drop_finished_tasks();
  }

  bool drop_finished_tasks() {
    while (!tasks_.empty() && tasks_.back().done()) tasks_.pop_back();
    return tasks_.empty();
  }

  Net& net_;
  T& transport_;
  bool posted_ = false;
  std::vector<Task> tasks_;
  typename T::Batch batch_;
};

}  // namespace wirelap
