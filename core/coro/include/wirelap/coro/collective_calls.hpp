#pragma once

// A network's collectives, such as `co_await net.allreduce(...)`. Each is the library's own call if
// it has one, and otherwise a portable algorithm. All ranks of the network start them in the same
// order. `out` is what this rank sends, and `in` is where it receives.

#include <wirelap/coro/argument_check.hpp>

namespace wirelap::detail {

/// A base class of `Net`. Each member checks its arguments, and calls `Net::perform`.
template <class Net>
class CollectiveCalls {
 public:
  auto barrier() { return net().perform(op::Barrier{}); }
  auto bcast(Buffer data, int root) {
    check("bcast").is_root(root);
    return net().perform(op::Bcast{data, root});
  }

  // The next three may be given one buffer as both `out` and `in`, on all ranks or on none.

  auto allreduce(Buffer out, Buffer in, ElementType type, ReduceOp how = ReduceOp::sum) {
    check("allreduce").reduction(out, in, type);
    return net().perform(op::Allreduce{out, in, type, how});
  }
  auto reduce(Buffer out, Buffer in, ElementType type, ReduceOp how, int root) {
    check("reduce").reduction(out, check("reduce").is_root(root) ? in : out, type);
    return net().perform(op::Reduce{out, in, type, root, how});
  }
  auto scan(Buffer out, Buffer in, ElementType type, ReduceOp how = ReduceOp::sum) {
    check("scan").reduction(out, in, type);
    return net().perform(op::Scan{out, in, type, how});
  }

  // In the next five, the larger buffer has an equal block for each rank.

  auto reduce_scatter(Buffer out, Buffer in, ElementType type, ReduceOp how = ReduceOp::sum) {
    check("reduce_scatter").elements(in, type).equal_blocks("out", out, in);
    return net().perform(op::ReduceScatter{out, in, type, how});
  }
  auto scatter(Buffer out, Buffer in, int root) {
    if (const auto own = check("scatter"); own.is_root(root)) own.equal_blocks("out", out, in);
    return net().perform(op::Scatter{out, in, root});
  }
  auto gather(Buffer out, Buffer in, int root) {
    if (const auto own = check("gather"); own.is_root(root)) own.equal_blocks("in", in, out);
    return net().perform(op::Gather{out, in, root});
  }
  auto allgather(Buffer out, Buffer in) {
    check("allgather").equal_blocks("in", in, out);
    return net().perform(op::Allgather{out, in});
  }
  auto alltoall(Buffer out, Buffer in) {
    check("alltoall").divides_among_ranks(out).size("in", in, out.size).apart(out, in);
    return net().perform(op::Alltoall{out, in});
  }

  // In the next four, each `Blocks` describes the buffer that precedes it.

  auto scatterv(Buffer out, Blocks blocks, Buffer in, int root) {
    if (const auto own = check("scatterv"); own.is_root(root))
      own.given_blocks(out, blocks, "in", in);
    return net().perform(op::Scatterv{out, in, blocks, root});
  }
  auto gatherv(Buffer out, Buffer in, Blocks blocks, int root) {
    if (const auto own = check("gatherv"); own.is_root(root))
      own.given_blocks(in, blocks, "out", out);
    return net().perform(op::Gatherv{out, in, blocks, root});
  }
  auto allgatherv(Buffer out, Buffer in, Blocks blocks) {
    check("allgatherv").given_blocks(in, blocks, "out", out);
    return net().perform(op::Allgatherv{out, in, blocks});
  }
  auto alltoallv(Buffer out, Blocks out_blocks, Buffer in, Blocks in_blocks) {
    check("alltoallv").within(out, out_blocks).within(in, in_blocks).apart(out, in);
    return net().perform(op::Alltoallv{out, in, out_blocks, in_blocks});
  }

 private:
  friend Net;
  CollectiveCalls() = default;

  Net& net() { return static_cast<Net&>(*this); }
  ArgumentCheck check(const char* call) { return {call, net().rank(), net().size()}; }
};

}  // namespace wirelap::detail
