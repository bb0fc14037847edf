#pragma once

// Some providers size their queues by FI_UNIVERSE_SIZE, the number of peers to expect. libfabric
// reads it once, when it is first used, and an MPI over libfabric uses it in MPI_Init.

#include <optional>
#include <string>

#include "providers.hpp"

namespace wirelap::ofi::detail {

/// Sets FI_UNIVERSE_SIZE for a large job, unless the user has. Call it before MPI_Init.
void expect_ranks(int ranks);

/// Calls `expect_ranks` when libfabric may be in use already, and notes for `universe_warning` that
/// the setting may have come too late.
void expect_ranks_late(int ranks);

/// A warning, if `provider` may have been told of too few peers.
std::optional<std::string> universe_warning(const Provider& provider, int ranks);

}  // namespace wirelap::ofi::detail
