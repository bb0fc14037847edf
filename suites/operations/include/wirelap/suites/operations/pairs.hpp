#pragma once

// The operations between a pair of ranks: messages, put and get.

#include <wirelap/suites/operation.hpp>

namespace wirelap::detail {

/// The base of the operations that copy the origin's `out` to the target's `in`.
struct OriginToTarget {
  static Layout layout(const Site& site) {
    return {.out = site.origin ? site.bytes : 0, .in = site.target ? site.bytes : 0};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    if (site.target) expected.copy(slot.in, site.peer);
  }
};

}  // namespace wirelap::detail

namespace wirelap::operations {

struct Exchange : detail::OriginToTarget {
  static constexpr OperationInfo info{.name = "exchange",
                                      .summary = "A send and a receive together",
                                      .shape = Shape::mutual,
                                      .bus_blocks = detail::one_block};

  static op::Exchange issue(const Site& site, const Slot& slot) {
    return {{site.peer, slot.out}, {site.peer, slot.in}};
  }
};

struct Send : detail::OriginToTarget {
  static constexpr OperationInfo info{.name = "send",
                                      .summary = "A tagged message and its receive",
                                      .shape = Shape::message,
                                      .by_default = true};
  /// `--bidirectional` runs an exchange, since two blocking sends to each other could deadlock.
  using BothWays = Exchange;

  static op::Send issue(const Site& site, const Slot& slot) { return {site.peer, slot.out}; }
  static op::Receive arrival(const Site& site, const Slot& slot) { return {site.peer, slot.in}; }
};

struct Ssend : detail::OriginToTarget {
  static constexpr OperationInfo info{.name = "ssend",
                                      .summary = "A send that ends only once its receive has begun",
                                      .shape = Shape::message};

  static op::SyncSend issue(const Site& site, const Slot& slot) { return {{site.peer, slot.out}}; }
  static op::SyncReceive arrival(const Site& site, const Slot& slot) {
    return {{site.peer, slot.in}};
  }
};

struct Psend : detail::OriginToTarget {
  static constexpr OperationInfo info{.name = "psend",
                                      .summary = "A persistent send in partitions",
                                      .shape = Shape::message,
                                      .partitioned = true};

  static op::PartitionedSend issue(const Site& site, const Slot& slot) {
    return {{site.peer, slot.out}, site.partitions};
  }
  static op::PartitionedReceive arrival(const Site& site, const Slot& slot) {
    return {{site.peer, slot.in}, site.partitions};
  }
};

struct Put : detail::OriginToTarget {
  static constexpr OperationInfo info{.name = "put",
                                      .summary = "A write, until it is visible at the target",
                                      .shape = Shape::one_sided,
                                      .by_default = true,
                                      .needs = {.rma = true},
                                      .exposes = Exposes::in,
                                      .completing = true};

  static op::Put issue(const Site& site, const Slot& slot) {
    return {site.peer, slot.out, slot.remote, site.completion};
  }
};

struct Get {
  static constexpr OperationInfo info{.name = "get",
                                      .summary = "A read of the target's memory",
                                      .shape = Shape::one_sided,
                                      .by_default = true,
                                      .needs = {.rma = true},
                                      .exposes = Exposes::out};

  static Layout layout(const Site& site) {
    return {.out = site.target ? site.bytes : 0, .in = site.origin ? site.bytes : 0};
  }
  static op::Get issue(const Site& site, const Slot& slot) {
    return {site.peer, slot.in, slot.remote};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    if (site.origin) expected.copy(slot.in, site.peer);
  }
};

}  // namespace wirelap::operations
