#pragma once

#include <wirelap/plan/registry.hpp>

namespace wirelap {

/// Adds the standard tests' options, plans and views, unless they are there already. Their
/// kernels come with `add_standard_suites` and `add_operation`.
void add_standard_tests(Registry& registry);

}  // namespace wirelap
