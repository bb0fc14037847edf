#pragma once

#include <algorithm>
#include <future>
#include <thread>
#include <vector>

namespace wirelap {

/// Calls `work(index)` for each index below `count`, on several threads if the `rows` that all
/// calls handle together are worth that. Throws what the call with the lowest index threw.
template <class Work>
void in_parallel(std::size_t count, std::size_t rows, Work work) {
  constexpr std::size_t rows_worth_a_thread = 10'000;
  const std::size_t threads = std::clamp<std::size_t>(
      rows / rows_worth_a_thread, 1, std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
  const auto share = [&](std::size_t thread) {
    for (std::size_t index = count * thread / threads; index < count * (thread + 1) / threads;
         ++index)
      work(index);
  };
  std::vector<std::future<void>> others;
  for (std::size_t thread = 1; thread < threads; ++thread)
    others.push_back(std::async(std::launch::async, share, thread));
  share(0);
  for (std::future<void>& other : others) other.get();
}

}  // namespace wirelap
