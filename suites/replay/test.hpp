#pragma once

// replay: a recorded application, on this job's fabric. docs/reference/tests/replay.md has the
// definition.

#include <wirelap/suites/parts/test_entry.hpp>
#include <wirelap/suites/schedule/port.hpp>

#include "axes.hpp"
#include "facts.hpp"

namespace wirelap::detail::replay_test {

// The metrics beside `time`.
inline constexpr const char* comm_time = "comm_time";
inline constexpr const char* work_vs_asked = "work_vs_asked";
inline constexpr const char* recorded_time = "recorded_time";
inline constexpr const char* uncovered = "uncovered";
/// With the name of an MPI function after it: the time in that function, as a mean over the ranks.
inline constexpr std::string_view time_in = "time_in_";

std::unique_ptr<CaseKernel> make_kernel(std::unique_ptr<Port> port, const Case& planned);
View view();

struct Entry : TestEntry {
  static constexpr const char* name = "replay";
  static constexpr const char* operation = "trace";
  static Test test();

  template <Transport T>
  static void add_kernels(Registry& registry) {
    add_port_kernel<T>(registry, name, operation, make_kernel);
  }
};

}  // namespace wirelap::detail::replay_test
