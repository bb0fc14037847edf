#pragma once

#include <wirelap/plan/registry.hpp>

namespace wirelap {

/// Returns a registry with every back end of this build and every standard test.
Registry standard_registry();

/// Adds the standard tests, compiled for this build's back ends. The caller adds the back ends.
void add_standard_suites(Registry& registry);

}  // namespace wirelap
