// This file is built without optimisation, where g++ makes no tail call of a symmetric transfer.

#include <wirelap/coro/task.hpp>
#include <wirelap/coro/when_all.hpp>

#include "support/catch.hpp"

namespace {

using wirelap::Task;

Task count_one(int& count) {
  ++count;
  co_return;
}

Task count_many(int& count, int times) {
  for (int time = 0; time < times; ++time) {
    co_await count_one(count);
    co_await wirelap::when_all(count_one(count), std::suspend_never());
  }
}

}  // namespace

TEST_CASE("a million immediate awaits do not grow the stack") {
  int count = 0;
  Task task = count_many(count, 1'000'000);
  task.start();
  CHECK(task.done());
  CHECK(count == 2'000'000);
}
