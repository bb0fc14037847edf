#pragma once

#include <wirelap/plan/registry.hpp>

namespace wirelap::detail {

/// The folder of a standard test NAME has a test.hpp, with `NAME_test::Entry`, which derives from
/// this and has `static Test test()`.
struct TestEntry {
  /// A test with kernels of its own hides this.
  template <Transport T>
  static void add_kernels(Registry& /*registry*/) {}

  /// A pattern runs every operation. It sets this, and has
  /// `template <Implementation I, class Op, Transport T> static CaseKernelFactory kernels()`.
  static constexpr bool is_pattern = false;
};

}  // namespace wirelap::detail
