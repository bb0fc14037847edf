#pragma once

// The collectives that take a size for each rank, such as scatterv. Their blocks are as equal as
// can be, so that each can be compared with its plain form, such as scatter.

#include <wirelap/suites/operations/collectives.hpp>

namespace wirelap::operations {

struct Scatterv : Scatter {
  static constexpr OperationInfo info{.name = "scatterv",
                                      .summary = "scatter, with a size and an offset for each rank",
                                      .group = "collectives",
                                      .rooted = true,
                                      .spread = true,
                                      .bus_blocks = detail::block_for_each_other,
                                      .in_place = InPlace::in_is_own_block};

  static op::Scatterv issue(const Site& site, const Slot& slot) {
    return {slot.out, slot.in, site.blocks, slot.root};
  }
};

struct Gatherv : Gather {
  static constexpr OperationInfo info{.name = "gatherv",
                                      .summary = "gather, with a size and an offset for each rank",
                                      .group = "collectives",
                                      .rooted = true,
                                      .spread = true,
                                      .bus_blocks = detail::block_for_each_other,
                                      .in_place = InPlace::out_is_own_block};

  static Layout layout(const Site& site) {
    return {site.bytes, site.origin ? site.all_blocks() : 0};
  }
  static op::Gatherv issue(const Site& site, const Slot& slot) {
    return {slot.out, slot.in, site.blocks, slot.root};
  }
};

struct Allgatherv : Allgather {
  static constexpr OperationInfo info{
      .name = "allgatherv",
      .summary = "allgather, with a size and an offset for each rank",
      .group = "collectives",
      .spread = true,
      .keeps_in_step = true,
      .bus_blocks = detail::block_for_each_other,
      .in_place = InPlace::out_is_own_block};

  static Layout layout(const Site& site) { return {site.bytes, site.all_blocks()}; }
  static op::Allgatherv issue(const Site& site, const Slot& slot) {
    return {slot.out, slot.in, site.blocks};
  }
};

struct Alltoallv : Alltoall {
  static constexpr OperationInfo info{
      .name = "alltoallv",
      .summary = "alltoall, with a size and an offset for each rank",
      .group = "collectives",
      .spread = true,
      .keeps_in_step = true,
      .bus_blocks = detail::block_for_each_other,
      .in_place = InPlace::in_starts_out};

  static op::Alltoallv issue(const Site& site, const Slot& slot) {
    return {slot.out, slot.in, site.blocks, site.blocks};
  }
};

struct Alltoallw : Alltoall {
  static constexpr OperationInfo info = [] {
    OperationInfo own = Alltoallv::info;
    own.name = "alltoallw";
    own.summary = "alltoallv, with a type for each rank too";
    own.only_by_name = true;
    return own;
  }();

  static op::Alltoallw issue(const Site& site, const Slot& slot) {
    return {Alltoallv::issue(site, slot)};
  }
};

struct ReduceScatterv {
  static constexpr OperationInfo info{
      .name = "reduce-scatterv",
      .summary = "The sum of all blocks, of which each rank gets a part",
      .group = "collectives",
      .typed = true,
      .reduces = true,
      .bus_blocks = [](int ranks) { return (ranks - 1.0) / ranks; },
      .in_place = InPlace::in_starts_out,
      .shares_out = true,
      .only_by_name = true};

  static std::size_t start_of(const Site& site, int rank) {
    return detail::EvenParts{{.size = site.bytes}, site.ranks, size_of(site.type)}.start(rank);
  }
  static Layout layout(const Site& site) {
    const std::size_t own = start_of(site, site.rank + 1) - start_of(site, site.rank);
    return {site.bytes, own, own};
  }
  static op::ReduceScatterv issue(const Site& site, const Slot& slot) {
    return {slot.out, slot.in, site.counts, site.type, site.reduction};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    expected.sum(slot.in, 0, site.ranks - 1, start_of(site, site.rank));
  }
};

}  // namespace wirelap::operations
