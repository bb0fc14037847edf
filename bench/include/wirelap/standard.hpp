#pragma once

#include <wirelap/measure/registry.hpp>

namespace wirelap {

/// Every back end of this build, with every standard test.
Registry standard_registry();

}  // namespace wirelap
