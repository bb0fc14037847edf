#pragma once

#include <wirelap/measure/registry.hpp>

namespace wirelap {

/// The `wirelap` command, over whatever `registry` holds. It gives the exit code.
int run_command(const Registry& registry, int argc, char** argv);

}  // namespace wirelap
