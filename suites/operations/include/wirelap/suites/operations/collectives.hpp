#pragma once

#include <bit>
#include <wirelap/portable/parts.hpp>
#include <wirelap/suites/operation.hpp>

namespace wirelap::detail {

/// Expects `in` to hold a block from each rank, taken from `offset` of what that rank sent.
inline void expect_blocks(const Site& site, Buffer in, std::size_t offset, Expectation& expected) {
  for (int from = 0; from < site.ranks; ++from) {
    expected.copy(in.block(from, site.bytes), from, offset);
  }
}

/// `Layout::early_messages` for a tree or recursive doubling, which bring one message in each
/// round.
inline std::size_t one_per_round(const Site& site) {
  return std::bit_width(static_cast<unsigned>(site.ranks - 1));
}

/// `Layout::early_messages` for a reduction. A large block is cut into parts, which come from every
/// rank.
inline std::size_t unless_large(const Site& site) {
  return is_large(site.bytes, site.ranks) ? 0 : one_per_round(site);
}

/// `Layout::early_messages` for a gather. Blocks that are too much data for a tree come straight
/// from every rank.
inline std::size_t if_along_tree(const Site& site) {
  return tree_scratch(site.all_blocks()) == site.all_blocks() ? one_per_round(site) : 0;
}

}  // namespace wirelap::detail

namespace wirelap::operations {

struct Barrier {
  static constexpr OperationInfo info{.name = "barrier",
                                      .summary = "All ranks meet",
                                      .group = "collectives",
                                      .sized = false,
                                      .keeps_in_step = true};

  static Layout layout(const Site& site) { return {.early_messages = detail::one_per_round(site)}; }
  static op::Barrier issue(const Site& /*site*/, const Slot& /*slot*/) { return {}; }
  static void expect(const Site& /*site*/, const Slot& /*slot*/, Expectation& /*expected*/) {}
};

struct Bcast {
  static constexpr OperationInfo info{.name = "bcast",
                                      .summary = "The root's block to all",
                                      .group = "collectives",
                                      .rooted = true,
                                      .bus_blocks = detail::one_block};

  static Layout layout(const Site& site) {
    return {.out = site.origin ? site.bytes : 0,
            .in = site.bytes,
            .early_messages = detail::is_large(site.bytes, site.ranks)
                                  ? static_cast<std::size_t>(site.ranks)
                                  : 1};
  }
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
                                      .rooted = true,
                                      .reduces = true,
                                      .bus_blocks = detail::one_block,
                                      .in_place = InPlace::in_starts_out};

  static Layout layout(const Site& site) {
    return {.out = site.bytes,
            .in = site.origin ? site.bytes : 0,
            .scratch = 2 * site.bytes,
            .early_messages = detail::unless_large(site)};
  }
  static op::Reduce issue(const Site& site, const Slot& slot) {
    return {slot.out, slot.in, site.type, slot.root, site.reduction};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    if (site.rank == slot.root) expected.sum(slot.in, 0, site.ranks - 1);
  }
};

struct Allreduce {
  static constexpr OperationInfo info{.name = "allreduce",
                                      .summary = "The sum of all blocks to all",
                                      .group = "collectives",
                                      .typed = true,
                                      .keeps_in_step = true,
                                      .reduces = true,
                                      .bus_blocks = detail::scattered_and_gathered,
                                      .in_place = InPlace::in_starts_out};

  static Layout layout(const Site& site) {
    return {.out = site.bytes,
            .in = site.bytes,
            .scratch = site.bytes,
            .early_messages = detail::unless_large(site)};
  }
  static op::Allreduce issue(const Site& site, const Slot& slot) {
    return {slot.out, slot.in, site.type, site.reduction};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    expected.sum(slot.in, 0, site.ranks - 1);
  }
};

struct Scatter {
  static constexpr OperationInfo info{.name = "scatter",
                                      .summary = "A block from the root to each rank",
                                      .group = "collectives",
                                      .rooted = true,
                                      .bus_blocks = detail::block_for_each_other,
                                      .in_place = InPlace::in_is_own_block};

  static Layout layout(const Site& site) {
    return {.out = site.origin ? site.all_blocks() : 0,
            .in = site.bytes,
            .scratch = detail::tree_scratch(site.all_blocks()),
            .early_messages = 1};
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
                                      .rooted = true,
                                      .bus_blocks = detail::block_for_each_other,
                                      .in_place = InPlace::out_is_own_block};

  static Layout layout(const Site& site) {
    return {.out = site.bytes,
            .in = site.origin ? site.all_blocks() : 0,
            .scratch = detail::tree_scratch(site.all_blocks()),
            .early_messages = detail::if_along_tree(site)};
  }
  static op::Gather issue(const Site& /*site*/, const Slot& slot) {
    return {slot.out, slot.in, slot.root};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    if (site.rank == slot.root) detail::expect_blocks(site, slot.in, 0, expected);
  }
};

struct Allgather {
  static constexpr OperationInfo info{.name = "allgather",
                                      .summary = "Each rank's block to all",
                                      .group = "collectives",
                                      .keeps_in_step = true,
                                      .bus_blocks = detail::block_for_each_other,
                                      .in_place = InPlace::out_is_own_block};

  static Layout layout(const Site& site) {
    return {.out = site.bytes,
            .in = site.all_blocks(),
            .scratch = detail::tree_scratch(site.all_blocks()),
            .early_messages = detail::if_along_tree(site)};
  }
  static op::Allgather issue(const Site& /*site*/, const Slot& slot) { return {slot.out, slot.in}; }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    detail::expect_blocks(site, slot.in, 0, expected);
  }
};

struct Alltoall {
  static constexpr OperationInfo info{.name = "alltoall",
                                      .summary = "A block from each rank to each",
                                      .group = "collectives",
                                      .keeps_in_step = true,
                                      .bus_blocks = detail::block_for_each_other,
                                      .in_place = InPlace::in_starts_out};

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
                                      .typed = true,
                                      .keeps_in_step = true,
                                      .reduces = true,
                                      .bus_blocks = detail::block_for_each_other,
                                      .in_place = InPlace::in_starts_out};

  static Layout layout(const Site& site) { return {site.all_blocks(), site.bytes, site.bytes}; }
  static op::ReduceScatter issue(const Site& site, const Slot& slot) {
    return {slot.out, slot.in, site.type, site.reduction};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    expected.sum(slot.in, 0, site.ranks - 1, site.own_block());
  }
};

struct Scan : Allreduce {
  static constexpr OperationInfo info{.name = "scan",
                                      .summary = "To each rank the sum of the blocks up to its own",
                                      .group = "collectives",
                                      .typed = true,
                                      .reduces = true,
                                      .in_place = InPlace::in_starts_out};

  static op::Scan issue(const Site& site, const Slot& slot) {
    return {slot.out, slot.in, site.type, site.reduction};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    expected.sum(slot.in, 0, site.rank);
  }
};

}  // namespace wirelap::operations
