#pragma once

// An RDMA NIC reaches only memory that is locked in place, and `ulimit -l` limits how much that is.

#include <optional>
#include <string>
#include <wirelap/job/job.hpp>

namespace wirelap {

/// This process's limit, as in "8 MiB". Nothing if it has none, or one of at least `ample` bytes.
std::optional<std::string> low_limit_on_locked_memory(std::size_t ample = std::size_t{1} << 30);

/// Raises the limit as far as it may go. If some rank's is low even then, a timeout will name it,
/// since a library that can lock no buffer of its own may just never make progress. Collective.
void allow_locked_memory(Job& job);

}  // namespace wirelap
