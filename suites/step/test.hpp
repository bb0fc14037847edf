#pragma once

// step: the traffic and the work of one step of a solver. docs/reference/tests/step.md has the
// definition.

#include <wirelap/suites/parts/test_entry.hpp>
#include <wirelap/suites/schedule/port.hpp>

#include "axes.hpp"

namespace wirelap::detail::step_test {

/// The `Action::account`s of a step.
enum Account : std::uint16_t { posting, polling, waiting, accounts };

/// All the work of a step, in the units of `Action::work`.
inline constexpr std::uint32_t units_of_work = 2'000'000'000;

/// One step of `rank`, in the mode of `key`.
Schedule schedule_of(const CaseKey& key, int rank);

std::unique_ptr<CaseKernel> make_kernel(std::unique_ptr<Port> port, const Case& planned);

struct Entry : TestEntry {
  static constexpr const char* name = "step";
  static constexpr const char* operation = "send";
  static Test test();

  template <Transport T>
  static void add_kernels(Registry& registry) {
    add_port_kernel<T>(registry, name, operation, make_kernel);
  }
};

}  // namespace wirelap::detail::step_test
