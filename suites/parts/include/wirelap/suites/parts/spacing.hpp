#pragma once

#include <cstddef>
#include <wirelap/job/job.hpp>
#include <wirelap/measure/plan.hpp>

namespace wirelap::detail {

inline constexpr std::size_t slot_alignment = 64;

/// Where buffers of one kind lie in memory, for `--align` and `--cache`. They take turns in a ring
/// of places, which has just one for each slot unless the cache is to be cold.
struct Spacing {
  static Spacing of(const Case& planned, const Placement& placement);

  /// A ring starts `skew` bytes past a multiple of `boundary`.
  [[nodiscard]] std::size_t boundary() const;
  [[nodiscard]] std::size_t skew() const;
  /// From one place to the next, for buffers of `bytes`.
  [[nodiscard]] std::size_t stride(std::size_t bytes) const;
  /// The bytes of cache that one such buffer takes.
  [[nodiscard]] std::size_t cached(std::size_t bytes) const;
  [[nodiscard]] std::size_t places(std::size_t bytes, std::size_t slots) const;

  std::size_t align = slot_alignment;
  std::size_t cold_bytes = 0;  ///< The least cache that a ring's buffers take; 0 for a warm cache.
};

}  // namespace wirelap::detail
