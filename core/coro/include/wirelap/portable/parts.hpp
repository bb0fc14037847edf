#pragma once

// The arithmetic of the portable collectives: who talks to whom, and about which bytes.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <wirelap/transport/collectives.hpp>

namespace wirelap::detail {

/// The scratch bytes for passing `all_blocks` bytes along a tree, or 0 above 64 KiB. There the
/// copies on the way cost more than the rounds that they save, so blocks are sent directly.
constexpr std::size_t tree_scratch(std::size_t all_blocks) {
  return all_blocks <= std::size_t{64} * 1024 ? all_blocks : 0;
}

/// Whether a message is worth cutting into a part for each rank.
constexpr bool is_large(std::size_t bytes, int ranks) {
  return bytes >= std::size_t{32} * 1024 && bytes / static_cast<std::size_t>(ranks) >= 1024;
}

/// Sets `result[i]` to the sum, the lesser or the greater of `a[i]` and `b[i]`. `result` may be
/// `a`. The host does the arithmetic, so numbers on a device are copied to the host and back. The
/// buffers are references, because copying a `Buffer` that was just built stalls the processor.
void combine(const Buffer& result, const Buffer& a, const Buffer& b, ElementType type,
             ReduceOp how);
/// How many calls of `combine` have copied their numbers from a device and back.
std::size_t staged_combinations();

/// A buffer cut into one part for each rank, as evenly as whole units allow.
struct EvenParts {
  Buffer whole;
  int count;
  std::size_t unit = 1;

  Buffer operator[](int part) const {
    return whole.slice(start(part), start(part + 1) - start(part));
  }
  [[nodiscard]] std::size_t start(int part) const {
    const std::size_t units = whole.size / unit;
    const auto parts = static_cast<std::size_t>(count);
    const auto before = static_cast<std::size_t>(part);
    return unit * (units / parts * before + std::min(before, units % parts));
  }
};

/// A buffer cut as `blocks` says.
struct GivenParts {
  Buffer whole;
  Blocks blocks;

  Buffer operator[](int part) const {
    const auto index = static_cast<std::size_t>(part);
    return whole.slice(static_cast<std::size_t>(blocks.offsets[index]),
                       static_cast<std::size_t>(blocks.sizes[index]));
  }
};

/// A rank's place in the binomial tree under `root`. Its subtree is the `size()` ranks from itself
/// on, and it has a child at each distance that is a power of two below `size()`.
class Tree {
 public:
  Tree(int rank, int ranks, int root)
      : rank_(rank), ranks_(ranks), place_((rank - root + ranks) % ranks) {}

  [[nodiscard]] bool is_root() const { return place_ == 0; }
  [[nodiscard]] int parent() const { return (rank_ - (place_ & -place_) + ranks_) % ranks_; }
  [[nodiscard]] int size() const {
    return is_root() ? ranks_ : std::min(place_ & -place_, ranks_ - place_);
  }
  /// The distance to the child with the largest subtree, or 0 for a leaf.
  [[nodiscard]] int furthest() const {
    return static_cast<int>(std::bit_floor(static_cast<unsigned>(size() - 1)));
  }
  [[nodiscard]] int child(int distance) const { return (rank_ + distance) % ranks_; }

  /// The part of `held` for a child's subtree. `held` has `bytes` for each rank of this subtree.
  [[nodiscard]] Buffer blocks_of_child(Buffer held, int distance, std::size_t bytes) const {
    const auto count = static_cast<std::size_t>(std::min(distance, size() - distance));
    return held.slice(static_cast<std::size_t>(distance) * bytes, count * bytes);
  }

 private:
  int rank_;
  int ranks_;
  int place_;
};

/// Copies `from` to `to`, starting at byte `start` of `from` and wrapping round.
inline void rotate(Buffer to, Buffer from, std::size_t start) {
  copy_memory(to, from.slice(start, from.size - start));
  copy_memory(to.slice(from.size - start, start), from.first(start));
}

}  // namespace wirelap::detail
