#pragma once

#include <wirelap/suites/operation.hpp>
#include <wirelap/suites/portable/collectives.hpp>

namespace wirelap::detail {

/// `Op::issue` gives a primitive. Otherwise it also takes the network, and is a coroutine.
template <class Op>
concept IssuesPrimitive = requires(const Site& site, const Slot& slot) { Op::issue(site, slot); };

template <class Op>
using PrimitiveOf = decltype(Op::issue(Site{}, Slot{}));

// The three ways to carry out an operation, in the one form that the patterns call.

template <class Op>
struct Natively : Op {
  static constexpr const OperationRecord& record = record_of<Op>;
  static auto issue(auto& /*net*/, const Site& site, const Slot& slot) {
    return Op::issue(site, slot);
  }
};

template <class Op>
struct Portably : Natively<Op> {
  static Task issue(auto& net, const Site& site, const Slot& slot) {
    return portable::run(net, Op::issue(site, slot), slot.scratch);
  }
};

template <class Op>
struct Composed : Op {
  static constexpr const OperationRecord& record = record_of<Op>;
};

}  // namespace wirelap::detail
