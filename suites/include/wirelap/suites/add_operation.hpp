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

/// The flood of a message, or under `--bidirectional` that of its stand-in, if it has one.
KernelFactory one_way_or_both(KernelFactory one_way, KernelFactory both_ways);

template <template <class> class Pattern, class Way, class Op, Transport T>
KernelFactory pattern_factory() {
  const auto form = form_of<Way, Op, T>();
  return kernel_factory<T, Pattern<std::remove_const_t<decltype(form)>>>(form);
}

template <class Way, class Op, Transport T>
void add_patterns(Registry& registry, const std::string& variant) {
  KernelFactory flood = pattern_factory<Flood, Way, Op, T>();
  if constexpr (requires { typename Op::BothWays; }) {
    flood = one_way_or_both(flood, pattern_factory<Flood, Way, typename Op::BothWays, T>());
  } else if constexpr (Op::info.shape == Shape::message) {
    flood = one_way_or_both(flood, nullptr);
  }
  const std::string name(Op::info.name);
  registry.add_kernel(T::family, "latency", name, variant, pattern_factory<Latency, Way, Op, T>());
  registry.add_kernel(T::family, "flood", name, variant, flood);
  registry.add_kernel(T::family, "overlap", name, variant, pattern_factory<Overlap, Way, Op, T>());
}

template <class Op, Transport T>
void add_operation_on(Registry& registry) {
  if constexpr (!IssuesPrimitive<Op> || HasPortable<Op, T>) {
    add_patterns<Portably, Op, T>(registry, "portable");
  }
  if constexpr (IssuesPrimitive<Op>) {
    using Primitive = PrimitiveOf<Op>;
    if constexpr (Posts<T, Primitive>) add_patterns<Natively, Op, T>(registry, "");
    if constexpr (Prepares<T, Primitive>) {
      add_patterns<Persistently, Op, T>(registry, Op::info.partitioned ? "" : "persistent");
    }
    if constexpr (Posts<T, op::Epoch> &&
                  std::is_assignable_v<decltype(op::Epoch::access)&, Primitive>) {
      add_patterns<InEpochs, Op, T>(registry, "epochs");
    }
  }
}

}  // namespace detail

/// Gives `Op` every pattern, in both modes and in each way that the transports can carry it out.
template <class Op, Transport... Transports>
void add_operation(Registry& registry) {
  detail::declare_operation(registry, detail::record_of<Op>);
  (detail::add_operation_on<Op, Transports>(registry), ...);
}

}  // namespace wirelap
