#pragma once

#include <atomic>
#include <compare>
#include <string_view>
#include <wirelap/results/fields.hpp>

namespace wirelap {

/// Where a buffer lies: on the host, or on this rank's NVIDIA or AMD GPU, its *device*.
enum class MemoryKind : unsigned char { host, cuda, rocm };

/// Where the ranks' buffers lie: "cuda" on all ranks, or "cuda:host" for cuda on origins and host
/// memory on targets.
struct MemoryKinds {
  static MemoryKinds parse(std::string_view text);
  [[nodiscard]] Value stored() const;

  [[nodiscard]] constexpr bool has_device() const {
    return origin != MemoryKind::host || target != MemoryKind::host;
  }
  /// Where ranks do not work in pairs, the first half of them count as origins.
  [[nodiscard]] constexpr MemoryKind of_rank(int rank, int ranks) const {
    return 2 * rank < ranks ? origin : target;
  }
  friend auto operator<=>(const MemoryKinds&, const MemoryKinds&) = default;

  MemoryKind origin = MemoryKind::host;
  MemoryKind target = origin;
};

namespace detail {

/// False until this process first allocates on a device.
inline std::atomic<bool> uses_devices = false;

MemoryKind kind_at(const void* address);

}  // namespace detail

}  // namespace wirelap
