#pragma once

#include <wirelap/plan/registry.hpp>

namespace wirelap::ucx {

/// Adds the `ucx` back end: UCP, the layer of UCX that MPI libraries call.
void add_backend(Registry& registry);

}  // namespace wirelap::ucx
