#pragma once

#include <wirelap/suites/operation.hpp>

namespace wirelap::operations {

struct NeighborAllgather {
  static constexpr OperationInfo info{
      .name = "neighbor-allgather",
      .summary = "Each rank's block to its neighbours on a periodic grid",
      .group = "collectives",
      .gridded = true,
      .keeps_in_step = true};

  static Layout layout(const Site& site) {
    const std::size_t neighbors = site.grid.neighbors().size();
    return {.out = site.bytes, .in = site.bytes * neighbors, .early_messages = neighbors};
  }
  static op::NeighborAllgather issue(const Site& site, const Slot& slot) {
    return {slot.out, slot.in, &site.grid};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    for (int index = 0; const int from : site.grid.neighbors()) {
      expected.copy(slot.in.block(index++, site.bytes), from);
    }
  }
};

struct NeighborAlltoall {
  static constexpr OperationInfo info{.name = "neighbor-alltoall",
                                      .summary = "A block to each neighbour on a periodic grid",
                                      .group = "collectives",
                                      .gridded = true,
                                      .keeps_in_step = true};

  static Layout layout(const Site& site) {
    const std::size_t blocks = site.bytes * site.grid.neighbors().size();
    return {.out = blocks, .in = blocks, .early_messages = site.grid.neighbors().size()};
  }
  static op::NeighborAlltoall issue(const Site& site, const Slot& slot) {
    return {slot.out, slot.in, &site.grid};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    for (std::size_t index = 0; const int from : site.grid.neighbors()) {
      expected.copy(slot.in.slice(index * site.bytes, site.bytes), from,
                    site.grid.opposite(index) * site.bytes);
      ++index;
    }
  }
};

}  // namespace wirelap::operations
