#pragma once

#include <string>
#include <wirelap/measure/registry.hpp>
#include <wirelap/suites/patterns/flood.hpp>
#include <wirelap/suites/patterns/latency.hpp>
#include <wirelap/suites/patterns/overlap.hpp>

namespace wirelap {
namespace detail {

/// Makes the operation a value of `--op` for the patterns, unless it is one already.
void declare_operation(Registry& registry, const OperationRecord& operation);

template <Transport T, class Op>
void add_patterns(Registry& registry, const std::string& variant) {
  const std::string name(Op::info.name);
  registry.add_kernel<T, Latency<T, Op>>("latency", name, variant);
  registry.add_kernel<T, Flood<T, Op>>("flood", name, variant);
  registry.add_kernel<T, Overlap<T, Op>>("overlap", name, variant);
}

template <class Op, Transport T>
void add_operation_on(Registry& registry) {
  if constexpr (IssuesPrimitive<Op>) {
    if constexpr (Posts<T, PrimitiveOf<Op>>) add_patterns<T, Natively<Op>>(registry, "");
    if constexpr (requires(Network<T>& net, PrimitiveOf<Op> op) {
                    portable::run(net, op, Buffer{});
                  }) {
      add_patterns<T, Portably<Op>>(registry, "portable");
    }
  } else {
    add_patterns<T, Composed<Op>>(registry, "portable");
  }
}

}  // namespace detail

/// Gives `Op` every pattern, in both modes, on each of the transports that can carry it out.
template <class Op, Transport... Transports>
void add_operation(Registry& registry) {
  detail::declare_operation(registry, detail::record_of<Op>);
  (detail::add_operation_on<Op, Transports>(registry), ...);
}

}  // namespace wirelap
