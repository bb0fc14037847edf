#pragma once

// The three ways to carry out an operation, in the one form that the patterns use: `bind` it to a
// slot outside the timed loop, and `start` what that gives, any number of times.

#include <wirelap/suites/operation.hpp>
#include <wirelap/suites/portable/collectives.hpp>

namespace wirelap::detail {

/// `Op::issue` gives a primitive. Otherwise it also takes the network, and is a coroutine.
template <class Op>
concept IssuesPrimitive = requires(const Site& site, const Slot& slot) { Op::issue(site, slot); };

template <class Op>
using PrimitiveOf = decltype(Op::issue(Site{}, Slot{}));

template <class Op>
struct Natively : Op {
  static constexpr const OperationRecord& record = record_of<Op>;
  [[gnu::always_inline]] static auto bind(const Site& site, const Slot& slot) {
    return Op::issue(site, slot);
  }
  [[gnu::always_inline]] static const auto& start(auto& /*net*/, const PrimitiveOf<Op>& bound) {
    return bound;
  }
};

template <class Op>
struct Portably : Op {
  static constexpr const OperationRecord& record = record_of<Op>;
  struct Bound {
    PrimitiveOf<Op> op;
    Buffer scratch;
  };
  static Bound bind(const Site& site, const Slot& slot) {
    return {Op::issue(site, slot), slot.scratch};
  }
  static Task start(auto& net, const Bound& bound) {
    return portable::run(net, bound.op, bound.scratch);
  }
};

template <class Op>
struct Composed : Op {
  static constexpr const OperationRecord& record = record_of<Op>;
  struct Bound {
    const Site* site;
    const Slot* slot;
  };
  static Bound bind(const Site& site, const Slot& slot) { return {&site, &slot}; }
  static Task start(auto& net, const Bound& bound) {
    return Op::issue(net, *bound.site, *bound.slot);
  }
};

}  // namespace wirelap::detail
