#pragma once

#include <wirelap/plan/registry.hpp>

namespace wirelap::detail {

/// The base of each standard test's entry point. The test NAME declares `NAME_test::Entry` in
/// suites/NAME/test.hpp, with a member `static Test test()`.
struct TestEntry {
  /// A test with kernels of its own declares a function of this name, which registers them.
  template <Transport T>
  static void add_kernels(Registry& /*registry*/) {}

  /// A test that runs every operation sets this to true, and also declares
  /// `template <Implementation I, class Op, Transport T> static CaseKernelFactory kernels()`.
  static constexpr bool is_pattern = false;
};

}  // namespace wirelap::detail
