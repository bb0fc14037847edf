#include "support/fibers.hpp"

#include <ucontext.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <wirelap/transport/pages.hpp>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace wirelap::sim {
namespace {

/// Thrown to unwind a rank that will never be woken. Handlers of `std::exception` let it pass.
struct Cancelled {};

Scheduler* running = nullptr;

}  // namespace

struct Scheduler::Fiber {
  Pages stack{std::size_t{512} * 1024};
  ucontext_t context{};
  const void* bottom = stack.bytes().data();
  std::size_t size = stack.bytes().size();
  bool started = false;
  bool finished = false;
  bool awaits_waking = false;

  // AddressSanitizer has to be told of each change of stack.
  void switch_to(Fiber& other) {
#ifdef __SANITIZE_ADDRESS__
    void* fake_stack = nullptr;
    __sanitizer_start_switch_fiber(finished ? nullptr : &fake_stack, other.bottom, other.size);
    swapcontext(&context, &other.context);
    __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
#else
    swapcontext(&context, &other.context);
#endif
  }
};

Scheduler::Scheduler() : home_(std::make_unique<Fiber>()) {}
Scheduler::~Scheduler() = default;

void Scheduler::enter() {
  Scheduler& self = *running;
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(nullptr, &self.home_->bottom, &self.home_->size);
#endif
  Fiber& fiber = *self.fibers_[static_cast<std::size_t>(self.current_)];
  fiber.started = true;
  try {
    self.body_(self.current_);
  } catch (...) {
    if (!self.error_) self.error_ = std::current_exception();
  }
  fiber.finished = true;
  fiber.switch_to(*self.home_);
}

void Scheduler::run(int ranks, const std::function<void(int)>& body) {
  running = this;
  body_ = body;
  for (int rank = 0; rank < ranks; ++rank) {
    Fiber& fiber = *fibers_.emplace_back(std::make_unique<Fiber>());
    getcontext(&fiber.context);
    fiber.context.uc_stack = {fiber.stack.bytes().data(), 0, fiber.size};
    makecontext(&fiber.context, enter, 0);
#ifdef __SANITIZE_ADDRESS__
    // Unpoison the stack once, and hide it, or the sanitizer would unpoison it at every switch.
    ASAN_UNPOISON_MEMORY_REGION(fiber.bottom, fiber.size);
    fiber.context.uc_stack = {};
#endif
    at(now_, [this, rank] { resume(rank); });
  }
  while (!events_.empty() && !error_) {
    const Event event = events_.top();
    events_.pop();
    now_ = event.time;
    event.action();
  }
  cancelling_ = true;
  for (int rank = 0; rank < ranks; ++rank) {
    const Fiber& fiber = *fibers_[static_cast<std::size_t>(rank)];
    if (fiber.finished || !fiber.started) continue;
    if (!error_) {
      error_ = std::make_exception_ptr(
          std::runtime_error("deadlock: rank " + std::to_string(rank) + " waits for ever"));
    }
    resume(rank);
  }
  if (error_) std::rethrow_exception(error_);
}

void Scheduler::at(Duration time, std::function<void()> event) {
  events_.push({time, order_++, std::move(event)});
}

void Scheduler::resume(int rank) {
  current_ = rank;
  home_->switch_to(*fibers_[static_cast<std::size_t>(rank)]);
}

void Scheduler::suspend() {
  if (!cancelling_) fibers_[static_cast<std::size_t>(current_)]->switch_to(*home_);
  if (cancelling_) throw Cancelled();
}

void Scheduler::sleep(Duration time) {
  if (time <= Duration{}) return;
  at(now_ + time, [this, rank = current_] { resume(rank); });
  suspend();
}

void Scheduler::sleep_until_woken() {
  fibers_[static_cast<std::size_t>(current_)]->awaits_waking = true;
  suspend();
}

void Scheduler::wake(int rank) {
  if (std::exchange(fibers_[static_cast<std::size_t>(rank)]->awaits_waking, false)) {
    at(now_, [this, rank] { resume(rank); });
  }
}

}  // namespace wirelap::sim
