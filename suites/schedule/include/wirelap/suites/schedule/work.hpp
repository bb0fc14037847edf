#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <wirelap/transport/concepts.hpp>

namespace wirelap::detail {

/// Computation in steps that the compiler cannot remove or shorten.
class Work {
 public:
  /// The size of the array that `use_memory` walks through: larger than most caches.
  static constexpr std::size_t memory_bytes = std::size_t{64} << 20;

  /// From now on a step updates the next cache line of a large array, instead of a register.
  void use_memory();
  void run(std::size_t steps);
  /// Like `run`, but on a simulated network a step is a nanosecond of its clock.
  template <Messaging Net>
  void run_on(Net& net, std::size_t steps) {
    if constexpr (Simulated<typename Net::TransportType>) {
      net.transport().compute(std::chrono::nanoseconds(steps));
    } else {
      run(steps);
    }
  }

 private:
  std::span<std::uint64_t> memory_;
  std::size_t place_ = 0;
  std::uint64_t state_ = 1;
};

}  // namespace wirelap::detail
