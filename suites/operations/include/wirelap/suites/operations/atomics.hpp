#pragma once

// The atomic operations. Each applies the origin's `out` to the target's `in`, which starts with
// the target's own numbers.

#include <wirelap/suites/operation.hpp>

namespace wirelap::detail {

using AtomicKind = op::Atomic::Kind;

constexpr OperationInfo atomic_info(AtomicKind kind, std::string_view name,
                                    std::string_view summary) {
  return {.name = name,
          .summary = summary,
          .shape = Shape::one_sided,
          .group = "atomics",
          .needs = {.rma = true, .atomics = true},
          .exposes = Exposes::in,
          .single = kind == AtomicKind::fetch_add || kind == AtomicKind::compare_swap,
          .typed = true,
          .completing = kind == AtomicKind::accumulate,
          .integral = kind == AtomicKind::compare_swap};
}

template <AtomicKind Kind>
struct Addition {
  static Layout layout(const Site& site) {
    return {.out = site.origin ? site.bytes : 0,
            .in = site.target ? site.bytes : 0,
            .fetched = site.origin && Kind != AtomicKind::accumulate ? site.bytes : 0};
  }
  static op::Atomic issue(const Site& site, const Slot& slot) {
    return {Kind, site.peer, slot.out, slot.remote, site.type, slot.fetched, {}, site.completion};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    expected.added(slot.fetched, site.peer, site.rank, site.repeats - 1);
    expected.added(slot.in, site.rank, site.peer, site.repeats);
    expected.starts_as(slot.in, site.rank);
  }
};

}  // namespace wirelap::detail

namespace wirelap::operations {

struct Accumulate : detail::Addition<detail::AtomicKind::accumulate> {
  static constexpr OperationInfo info = detail::atomic_info(
      detail::AtomicKind::accumulate, "accumulate", "Adds a block to the target's");
};

struct GetAccumulate : detail::Addition<detail::AtomicKind::get_accumulate> {
  static constexpr OperationInfo info =
      detail::atomic_info(detail::AtomicKind::get_accumulate, "get-accumulate",
                          "Adds a block to the target's, and fetches the old one");
};

struct FetchAdd : detail::Addition<detail::AtomicKind::fetch_add> {
  static constexpr OperationInfo info = detail::atomic_info(
      detail::AtomicKind::fetch_add, "fetch-add", "Adds to one element, and fetches the old value");
};

/// Only the first operation on a slot swaps. Later ones find the origin's value, and leave it.
struct CompareSwap {
  static constexpr OperationInfo info =
      detail::atomic_info(detail::AtomicKind::compare_swap, "compare-swap",
                          "Replaces one integer if it is as expected, and fetches it");

  static Layout layout(const Site& site) {
    Layout layout = FetchAdd::layout(site);
    layout.fetched *= 2;
    return layout;
  }
  /// Half 0 of `fetched` receives the old value, and half 1 holds the value to compare with.
  static Buffer half(const Slot& slot, int which) {
    return slot.fetched.block(which, slot.fetched.size / 2);
  }
  static op::Atomic issue(const Site& site, const Slot& slot) {
    return {detail::AtomicKind::compare_swap,
            site.peer,
            slot.out,
            slot.remote,
            site.type,
            half(slot, 0),
            half(slot, 1)};
  }
  static void expect(const Site& site, const Slot& slot, Expectation& expected) {
    expected.copy(half(slot, 0), site.repeats == 1 ? site.peer : site.rank);
    expected.copy(slot.in, site.peer);
    expected.starts_as(slot.in, site.rank);
    expected.starts_as(half(slot, 1), site.peer);
  }
};

}  // namespace wirelap::operations
