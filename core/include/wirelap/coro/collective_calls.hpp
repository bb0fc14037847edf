#pragma once

// `co_await net.allreduce(...)` and its kin. Each is the library's own call where it has one, and
// otherwise a portable algorithm. All ranks of the network start them in the same order. `out` is
// what this rank sends, and `in` is where it receives.

#include <cstddef>
#include <wirelap/transport/collectives.hpp>

namespace wirelap::detail {

// Each throws an `Error` that names the call.
[[noreturn]] void fail_buffer_size(const char* call, const char* name, Buffer buffer,
                                   std::size_t wanted);
[[noreturn]] void fail_uneven_buffer(const char* call, Buffer buffer, std::size_t multiple);
[[noreturn]] void fail_not_a_rank(int rank, int ranks);

/// The members of `Net`, which derives from this, that check their arguments and `perform`.
template <class Net>
class CollectiveCalls {
 public:
  auto barrier() { return net().perform(op::Barrier{}); }
  auto bcast(Buffer data, int root) {
    check_root(root);
    return net().perform(op::Bcast{data, root});
  }

  // These three may be given one buffer as both `out` and `in`.

  auto allreduce(Buffer out, Buffer in, ElementType type, Reduction how = Reduction::sum) {
    check_elements("allreduce", out, type);
    check_size("allreduce", "in", in, out.size);
    return net().perform(op::Allreduce{out, in, type, how});
  }
  auto reduce(Buffer out, Buffer in, ElementType type, Reduction how, int root) {
    check_elements("reduce", out, type);
    if (check_root(root)) check_size("reduce", "in", in, out.size);
    return net().perform(op::Reduce{out, in, type, root, how});
  }
  auto scan(Buffer out, Buffer in, ElementType type, Reduction how = Reduction::sum) {
    check_elements("scan", out, type);
    check_size("scan", "in", in, out.size);
    return net().perform(op::Scan{out, in, type, how});
  }

  // In these, the larger buffer has an equal block for each rank.

  auto reduce_scatter(Buffer out, Buffer in, ElementType type, Reduction how = Reduction::sum) {
    check_elements("reduce_scatter", in, type);
    check_size("reduce_scatter", "out", out, ranks() * in.size);
    return net().perform(op::ReduceScatter{out, in, type, how});
  }
  auto scatter(Buffer out, Buffer in, int root) {
    if (check_root(root)) check_size("scatter", "out", out, ranks() * in.size);
    return net().perform(op::Scatter{out, in, root});
  }
  auto gather(Buffer out, Buffer in, int root) {
    if (check_root(root)) check_size("gather", "in", in, ranks() * out.size);
    return net().perform(op::Gather{out, in, root});
  }
  auto allgather(Buffer out, Buffer in) {
    check_size("allgather", "in", in, ranks() * out.size);
    return net().perform(op::Allgather{out, in});
  }
  auto alltoall(Buffer out, Buffer in) {
    if (out.size % ranks() != 0) fail_uneven_buffer("alltoall", out, ranks());
    check_size("alltoall", "in", in, out.size);
    return net().perform(op::Alltoall{out, in});
  }

  // In these, `Blocks` cut the buffer that precedes them.

  auto scatterv(Buffer out, Blocks blocks, Buffer in, int root) {
    check_root(root);
    return net().perform(op::Scatterv{out, in, blocks, root});
  }
  auto gatherv(Buffer out, Buffer in, Blocks blocks, int root) {
    check_root(root);
    return net().perform(op::Gatherv{out, in, blocks, root});
  }
  auto allgatherv(Buffer out, Buffer in, Blocks blocks) {
    return net().perform(op::Allgatherv{out, in, blocks});
  }
  auto alltoallv(Buffer out, Blocks out_blocks, Buffer in, Blocks in_blocks) {
    return net().perform(op::Alltoallv{out, in, out_blocks, in_blocks});
  }

 private:
  friend Net;
  CollectiveCalls() = default;

  Net& net() { return static_cast<Net&>(*this); }
  std::size_t ranks() { return static_cast<std::size_t>(net().size()); }

  /// Tells whether this rank is the root.
  bool check_root(int root) {
    if (root < 0 || root >= net().size()) fail_not_a_rank(root, net().size());
    return root == net().rank();
  }
  static void check_size(const char* call, const char* name, Buffer buffer, std::size_t wanted) {
    if (buffer.size != wanted) fail_buffer_size(call, name, buffer, wanted);
  }
  static void check_elements(const char* call, Buffer buffer, ElementType type) {
    if (elements_in(buffer, type) * size_of(type) != buffer.size)
      fail_uneven_buffer(call, buffer, size_of(type));
  }
};

}  // namespace wirelap::detail
