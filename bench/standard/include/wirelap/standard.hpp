#pragma once

#include <wirelap/plan/registry.hpp>

namespace wirelap {

/// Every back end of this build, with every standard test.
Registry standard_registry();

/// Only the tests, compiled for this build's back ends: for a program that adds those itself.
void add_standard_suites(Registry& registry);

}  // namespace wirelap
