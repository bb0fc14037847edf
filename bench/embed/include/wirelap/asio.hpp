#pragma once

// Awaits wirelap operations from a program's own io_context, beside its timers and sockets.

#include <utility>
// Boost 1.74's awaitable.hpp needs <utility> first.
#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/associated_executor.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/execution/outstanding_work.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/prefer.hpp>
#include <exception>
#include <list>
#include <memory>
#include <optional>
#include <wirelap/coro/network.hpp>
#include <wirelap/error.hpp>

namespace wirelap {

/// Polls `net` from `executor`, and only while an operation is pending. The executor must run on
/// the network's thread. Operations that are pending when the bridge dies fail.
template <Messaging Net>
class AsioBridge {
 public:
  AsioBridge(boost::asio::any_io_executor executor, Net& net)
      : state_(std::make_shared<State>(std::move(executor), net)) {}
  AsioBridge(const AsioBridge&) = delete;
  AsioBridge& operator=(const AsioBridge&) = delete;
  ~AsioBridge() {
    if (!state_->pending.empty())
      state_->fail_all(std::make_exception_ptr(Error("the bridge was destroyed")));
  }

  /// `awaitable` is anything that a wirelap coroutine can await: `net.send(...)`, `window.wait()`,
  /// a `Task`. The handler takes a `std::exception_ptr`, and is never called from within here.
  template <class Awaitable, class Token>
  auto async_await(Awaitable awaitable, Token&& token) {
    return boost::asio::async_initiate<Token, void(std::exception_ptr)>(Initiation{state_}, token,
                                                                        std::move(awaitable));
  }

 private:
  struct Operation {
    Operation() = default;
    Operation(const Operation&) = delete;
    Operation& operator=(const Operation&) = delete;
    virtual ~Operation() = default;
    virtual void complete() = 0;
    std::optional<Task> task;
    std::exception_ptr error;
  };

  template <class Handler>
  struct OperationFor final : Operation {
    OperationFor(Handler own, const boost::asio::any_io_executor& fallback)
        : work(boost::asio::prefer(boost::asio::get_associated_executor(own, fallback),
                                   boost::asio::execution::outstanding_work.tracked)),
          handler(std::move(own)) {}
    void complete() override {
      boost::asio::post(
          work, [call = std::move(handler), outcome = this->error]() mutable { call(outcome); });
    }
    boost::asio::any_io_executor work;
    Handler handler;
  };

  struct State : std::enable_shared_from_this<State> {
    State(boost::asio::any_io_executor own, Net& network)
        : executor(std::move(own)), net(network) {}

    template <class Awaitable>
    static Task guarded(Awaitable awaitable, std::exception_ptr& error) {
      try {
        co_await awaitable;
      } catch (...) {
        error = std::current_exception();
      }
    }

    /// Completes what is done, and comes back later for the rest.
    void reap() {
      pending.remove_if([&](const std::unique_ptr<Operation>& operation) {
        if (operation->task && !operation->task->done()) return false;
        operation->complete();
        return true;
      });
      if (!pending.empty() && !net.waiting()) {
        fail_all(std::make_exception_ptr(Error("the network was abandoned after an error")));
      }
      if (pending.empty() || std::exchange(scheduled, true)) return;
      boost::asio::post(executor, [self = this->shared_from_this()] { self->poll(); });
    }

    void poll() {
      scheduled = false;
      if (pending.empty()) return;
      try {
        net.poll();
        net.job().pulse().relax();
      } catch (...) {
        return fail_all(std::current_exception());
      }
      reap();
    }

    void fail_all(const std::exception_ptr& error) {
      net.abandon();
      for (const auto& operation : std::exchange(pending, {})) {
        if (!operation->task || !operation->task->done()) operation->error = error;
        operation->complete();
      }
    }

    boost::asio::any_io_executor executor;
    Net& net;
    std::list<std::unique_ptr<Operation>> pending;
    bool scheduled = false;
  };

  struct Initiation {
    template <class Handler, class Awaitable>
    // NOLINTNEXTLINE(performance-unnecessary-value-param): a Task can only be moved.
    void operator()(Handler handler, Awaitable awaitable) const {
      Operation& operation = *state->pending.emplace_back(
          std::make_unique<OperationFor<Handler>>(std::move(handler), state->executor));
      operation.task.emplace(State::guarded(std::move(awaitable), operation.error)).start();
      state->reap();
    }
    std::shared_ptr<State> state;
  };

  std::shared_ptr<State> state_;
};

}  // namespace wirelap
