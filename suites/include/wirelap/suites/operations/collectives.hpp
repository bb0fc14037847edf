#pragma once

#include <wirelap/suites/operation.hpp>
#include <wirelap/suites/portable/parts.hpp>

namespace wirelap::detail {

/// `in` holds a block from each rank, taken from `offset` of what that rank sent.
inline void expect_blocks(const Site& site, Buffer in, std::size_t offset, Expectation& expected) {
  for (int from = 0; from < site.ranks; ++from) {
    expected.copy(in.block(from, site.bytes), from, offset);
  }
}

}  // namespace wirelap::detail

namespace wirelap::operations {

struct Barrier {
  static constexpr OperationInfo info{
      .name = "barrier", .summary = "All ranks meet", .group = "collectives", .sized = false};

  static Layout layout(const Site& /*site*/) { return {}; }
  static op::Barrier issue(const Site& /*site*/, const Slot& /*slot*/) { return {}; }
  static void expect(const Site& /*site*/, const Slot& /*slot*/, Expectation& /*expected*/) {}
};

struct Bcast {
  static constexpr OperationInfo info{.name = "bcast",
                                      .summary = "The root's block to all",
                                      .group = "collectives",
                                      .rooted = true};

  static Layout layout(const Site& site) { return {site.origin ? site.bytes : 0, site.bytes}; }
  static op::Bcast issue(const Site& site, const Slot& slot) {
    return {site.rank == slot.root ? slot.out : slot.in, slot.root};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    if (site.rank != slot.root) expected.copy(slot.in, slot.root);
  }
};

struct Reduce {
  static constexpr OperationInfo info{.name = "reduce",
                                      .summary = "The sum of all blocks to the root",
                                      .group = "collectives",
                                      .typed = true,
                                      .rooted = true};

  static Layout layout(const Site& site) {
    return {site.bytes, site.origin ? site.bytes : 0, 2 * site.bytes};
  }
  static op::Reduce issue(const Site& site, const Slot& slot) {
    return {slot.out, slot.in, site.type, slot.root};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    if (site.rank == slot.root) expected.sum(slot.in, 0, site.ranks - 1);
  }
};

struct Allreduce {
  static constexpr OperationInfo info{.name = "allreduce",
                                      .summary = "The sum of all blocks to all",
                                      .group = "collectives",
                                      .typed = true};

  static Layout layout(const Site& site) { return {site.bytes, site.bytes, site.bytes}; }
  static op::Allreduce issue(const Site& site, const Slot& slot) {
    return {slot.out, slot.in, site.type};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    expected.sum(slot.in, 0, site.ranks - 1);
  }
};

struct Scatter {
  static constexpr OperationInfo info{.name = "scatter",
                                      .summary = "A block from the root to each rank",
                                      .group = "collectives",
                                      .rooted = true};

  static Layout layout(const Site& site) {
    return {site.origin ? site.all_blocks() : 0, site.bytes, detail::staging(site.all_blocks())};
  }
  static op::Scatter issue(const Site& /*site*/, const Slot& slot) {
    return {slot.out, slot.in, slot.root};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    expected.copy(slot.in, slot.root, site.own_block());
  }
};

struct Gather {
  static constexpr OperationInfo info{.name = "gather",
                                      .summary = "A block from each rank to the root",
                                      .group = "collectives",
                                      .rooted = true};

  static Layout layout(const Site& site) {
    return {site.bytes, site.origin ? site.all_blocks() : 0, detail::staging(site.all_blocks())};
  }
  static op::Gather issue(const Site& /*site*/, const Slot& slot) {
    return {slot.out, slot.in, slot.root};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    if (site.rank == slot.root) detail::expect_blocks(site, slot.in, 0, expected);
  }
};

struct Allgather {
  static constexpr OperationInfo info{
      .name = "allgather", .summary = "Each rank's block to all", .group = "collectives"};

  static Layout layout(const Site& site) {
    return {site.bytes, site.all_blocks(), detail::staging(site.all_blocks())};
  }
  static op::Allgather issue(const Site& /*site*/, const Slot& slot) { return {slot.out, slot.in}; }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    detail::expect_blocks(site, slot.in, 0, expected);
  }
};

struct Alltoall {
  static constexpr OperationInfo info{
      .name = "alltoall", .summary = "A block from each rank to each", .group = "collectives"};

  static Layout layout(const Site& site) { return {site.all_blocks(), site.all_blocks()}; }
  static op::Alltoall issue(const Site& /*site*/, const Slot& slot) { return {slot.out, slot.in}; }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    detail::expect_blocks(site, slot.in, site.own_block(), expected);
  }
};

struct ReduceScatter {
  static constexpr OperationInfo info{.name = "reduce-scatter",
                                      .summary = "To each rank the sum of the blocks meant for it",
                                      .group = "collectives",
                                      .typed = true};

  static Layout layout(const Site& site) { return {site.all_blocks(), site.bytes, site.bytes}; }
  static op::ReduceScatter issue(const Site& site, const Slot& slot) {
    return {slot.out, slot.in, site.type};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    expected.sum(slot.in, 0, site.ranks - 1, site.own_block());
  }
};

struct Scan : Allreduce {
  static constexpr OperationInfo info{.name = "scan",
                                      .summary = "To each rank the sum of the blocks up to its own",
                                      .group = "collectives",
                                      .typed = true};

  static op::Scan issue(const Site& site, const Slot& slot) {
    return {slot.out, slot.in, site.type};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    expected.sum(slot.in, 0, site.rank);
  }
};

}  // namespace wirelap::operations
