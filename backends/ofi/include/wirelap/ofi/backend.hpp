#pragma once

#include <wirelap/plan/registry.hpp>

namespace wirelap::ofi {

/// Adds the `ofi` back end: raw libfabric, on any provider with reliable tagged messages.
void add_backend(Registry& registry);

}  // namespace wirelap::ofi
