#pragma once

#include <cstddef>
#include <wirelap/job/job.hpp>
#include <wirelap/measure/plan.hpp>

namespace wirelap::detail {

inline constexpr std::size_t slot_alignment = 64;

/// Where buffers of one kind lie in memory, for `--align` and `--cache`. They lie in a ring of
/// equally spaced places. The ring has one place for each slot, and more under `--cache cold`.
struct Spacing {
  static Spacing of(const Case& planned, const Placement& placement);

  /// A ring starts `skew` bytes past a multiple of `boundary`.
  [[nodiscard]] std::size_t boundary() const;
  [[nodiscard]] std::size_t skew() const;
  /// The distance in bytes from one place to the next, for buffers of `bytes`.
  [[nodiscard]] std::size_t stride(std::size_t bytes) const;
  /// How many bytes of cache one buffer of `bytes` occupies.
  [[nodiscard]] std::size_t cached(std::size_t bytes) const;
  [[nodiscard]] std::size_t places(std::size_t bytes, std::size_t slots) const;

  std::size_t align = slot_alignment;
  /// The least bytes of cache that a ring's buffers must occupy in all. It is 0 for a warm cache.
  std::size_t cold_bytes = 0;
};

}  // namespace wirelap::detail
