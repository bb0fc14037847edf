#pragma once

// The collectives that take a size and an offset for each rank. Their blocks are equal here, so
// that each compares with its plain twin.

#include <wirelap/suites/operations/collectives.hpp>

namespace wirelap::operations {

struct Scatterv : Scatter {
  static constexpr OperationInfo info{.name = "scatterv",
                                      .summary = "scatter, with a size and an offset for each rank",
                                      .group = "collectives",
                                      .rooted = true,
                                      .spread = true,
                                      .bus_blocks = detail::block_for_each_other};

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
                                      .bus_blocks = detail::block_for_each_other};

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
      .bus_blocks = detail::block_for_each_other};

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
      .bus_blocks = detail::block_for_each_other};

  static op::Alltoallv issue(const Site& site, const Slot& slot) {
    return {slot.out, slot.in, site.blocks, site.blocks};
  }
};

}  // namespace wirelap::operations
