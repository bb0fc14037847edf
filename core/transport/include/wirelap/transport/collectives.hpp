#pragma once

// The collective primitives. Every rank starts them in the same order. Where a buffer holds a block
// per rank, they stand in rank order; a buffer that only the root uses may be empty elsewhere.
// `out` and `in` do not overlap, except that they may be the same, on all ranks, in `Reduce`,
// `Allreduce` and `Scan`. MPI's transport takes any overlap that MPI_IN_PLACE stands for.

#include <array>
#include <span>
#include <wirelap/transport/primitives.hpp>

namespace wirelap {

/// The length and the offset of each rank's block in a buffer, in bytes. They are not copied, and
/// stay untouched until completion.
struct Blocks {
  std::span<const int> sizes;
  std::span<const int> offsets;
};

/// A rank's place on a periodic grid of all ranks, which is as near to a cube as their count
/// allows. Its neighbours are the other ranks one step away, each once: an extent of two gives one,
/// and an extent of one gives none.
class Torus {
 public:
  static constexpr std::size_t most_dimensions = 4;

  Torus() = default;
  Torus(int rank, int ranks, std::size_t dimensions);

  [[nodiscard]] std::span<const int> extents() const { return {extents_.data(), dimensions_}; }
  [[nodiscard]] std::span<const int> neighbors() const { return {neighbors_.data(), count_}; }
  /// This rank's index in the `neighbors()` of its neighbour `index`.
  [[nodiscard]] std::size_t opposite(std::size_t index) const { return opposites_[index]; }

 private:
  std::size_t dimensions_ = 0;
  std::size_t count_ = 0;
  std::array<int, most_dimensions> extents_{};
  std::array<int, 2 * most_dimensions> neighbors_{};
  std::array<unsigned char, 2 * most_dimensions> opposites_{};
};

namespace op {

struct Barrier {};
struct Bcast {
  Buffer data;
  int root;
};
struct Reduce {
  Buffer out, in;
  ElementType type;
  int root;
  ReduceOp how = ReduceOp::sum;
};
struct Allreduce {
  Buffer out, in;
  ElementType type;
  ReduceOp how = ReduceOp::sum;
};
struct Scatter {
  Buffer out, in;
  int root;
};
struct Gather {
  Buffer out, in;
  int root;
};
struct Allgather {
  Buffer out, in;
};
struct Alltoall {
  Buffer out, in;
};
struct ReduceScatter {
  Buffer out, in;
  ElementType type;
  ReduceOp how = ReduceOp::sum;
};
/// An inclusive scan: it reduces over the ranks up to and including this one.
struct Scan {
  Buffer out, in;
  ElementType type;
  ReduceOp how = ReduceOp::sum;
};

struct Scatterv {
  Buffer out, in;
  Blocks blocks;
  int root;
};
struct Gatherv {
  Buffer out, in;
  Blocks blocks;
  int root;
};
struct Allgatherv {
  Buffer out, in;
  Blocks blocks;
};
struct Alltoallv {
  Buffer out, in;
  Blocks out_blocks, in_blocks;
};
/// An `Alltoallv` through the call that also takes a type for each block, if the library has one.
struct Alltoallw {
  Alltoallv bytes;
};
/// `out` is cut into a part for each rank, as evenly as whole elements allow, with the longer parts
/// first. `counts` holds the number of elements in each part.
struct ReduceScatterv {
  Buffer out, in;
  std::span<const int> counts;
  ElementType type;
  ReduceOp how = ReduceOp::sum;
};

// The neighbourhood collectives have a block for each neighbour, in the order of `neighbors()`. The
// first such collective on a grid may wait for all ranks, in either mode.

struct NeighborAllgather {
  Buffer out, in;
  const Torus* grid;
};
struct NeighborAlltoall {
  Buffer out, in;
  const Torus* grid;
};

}  // namespace op
}  // namespace wirelap
