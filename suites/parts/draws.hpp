#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <utility>

namespace wirelap::detail {

/// Seeded random numbers that are the same with every standard library, unlike those of the
/// standard's distributions and `std::shuffle`.
class Draws {
 public:
  explicit Draws(std::uint64_t seed, std::uint64_t stream = 0) {
    std::seed_seq words{seed & 0xffffffff, seed >> 32, stream};
    engine_.seed(words);
  }

  std::size_t below(std::size_t count) { return engine_() % count; }

  void shuffle(std::span<int> items) {
    for (std::size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::mt19937_64 engine_;  // NOLINT(cert-msc51-cpp, cert-msc32-c): it is to repeat.
};

}  // namespace wirelap::detail
