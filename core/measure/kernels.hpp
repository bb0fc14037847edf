#pragma once

#include <wirelap/plan/registry.hpp>

#include "measure/batches.hpp"
#include "measure/open_backends.hpp"

namespace wirelap {

/// A kernel, with its memory, for each of the group's cases that can have one. The state of each
/// other case says why it has none. Collective.
std::vector<ActiveCase> make_kernels(Job& job, const Registry& registry,
                                     const OpenBackends& backends, const Group& group,
                                     std::span<CaseState> states);

}  // namespace wirelap
