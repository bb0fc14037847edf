#pragma once

#include <wirelap/plan/registry.hpp>
#include <wirelap/suites/operation.hpp>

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
  // A pattern that is not for every operation, or has other defaults, declares these too.
  static constexpr bool takes(const OperationInfo& /*info*/) { return true; }
  static constexpr bool takes_by_default(const OperationInfo& info) { return info.by_default; }
};

}  // namespace wirelap::detail
