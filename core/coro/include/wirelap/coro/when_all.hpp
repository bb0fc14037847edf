#pragma once

#include <array>
#include <utility>
#include <wirelap/coro/task.hpp>

namespace wirelap {
namespace detail {

template <class Awaitable>
Task as_task(Awaitable awaitable) {
  co_await awaitable;
}

}  // namespace detail

/// Starts every awaitable, then awaits them all. In blocking mode each completes before the next
/// starts, so a send and a receive that must overlap belong in an `exchange`.
template <class... Awaitables>
Task when_all(Awaitables... awaitables) {
  std::array<Task, sizeof...(Awaitables)> tasks{detail::as_task(std::move(awaitables))...};
  for (Task& task : tasks) task.start();
  for (Task& task : tasks) co_await task;
}

}  // namespace wirelap
