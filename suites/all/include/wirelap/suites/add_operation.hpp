#pragma once

#include <string>
#include <wirelap/plan/registry.hpp>
#include <wirelap/suites/each_test.hpp>
#include <wirelap/suites/parts/bound_operation.hpp>

namespace wirelap {
namespace detail {

/// Makes the operation a value of `--op` for the patterns, unless it is one already.
void declare_operation(Registry& registry, const OperationRecord& operation);

template <Implementation I, class Op, Transport T>
void add_to_patterns(Registry& registry) {
  for_each_standard_test([&]<class Entry>(Entry) {
    if constexpr (Entry::is_pattern && Entry::takes(Op::info)) {
      registry.add_kernel(T::family, Entry::name, std::string(Op::info.name), variant_of(I),
                          Entry::template kernels<I, Op, T>());
    }
  });
}

/// Registers the patterns' kernels for `Op`, in each `Implementation` that `T` has for it.
template <class Op, Transport T>
void add_operation_on(Registry& registry) {
  using enum Implementation;
  if constexpr (!IssuesPrimitive<Op> || HasPortable<Op, T>)
    add_to_patterns<portable, Op, T>(registry);
  if constexpr (IssuesPrimitive<Op>) {
    using Primitive = PrimitiveOf<Op>;
    if constexpr (Op::info.partitioned ? Prepares<T, Primitive> : Posts<T, Primitive>)
      add_to_patterns<native, Op, T>(registry);
    if constexpr (!Op::info.partitioned && Prepares<T, Primitive>)
      add_to_patterns<persistent, Op, T>(registry);
    if constexpr (Posts<T, op::Epoch> &&
                  std::is_assignable_v<decltype(op::Epoch::access)&, Primitive>)
      add_to_patterns<epochs, Op, T>(registry);
  }
}

}  // namespace detail

/// Registers `Op` with every pattern, in both modes and each implementation that a transport has.
template <class Op, Transport... Transports>
void add_operation(Registry& registry) {
  detail::declare_operation(registry, detail::record_of<Op>);
  (detail::add_operation_on<Op, Transports>(registry), ...);
}

}  // namespace wirelap
