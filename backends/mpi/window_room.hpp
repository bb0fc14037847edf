#pragma once

// Whether a host has room for a window. MPI's error for a lack of memory looks the same as that for
// a missing component.

#include <string>
#include <wirelap/job/job.hpp>
#include <wirelap/transport/concepts.hpp>

namespace wirelap::mpi {

/// The bytes of a window that this rank will map, where its own part has `bytes`. The parts of an
/// allocated window lie in one file in /dev/shm, which all ranks of the host map. Collective.
std::size_t bytes_to_map(Job& job, std::size_t bytes, RmaMemory memory);

/// Throws on all ranks unless each can map its `bytes`. If Open MPI itself failed to, it would
/// leave the window's file behind.
void require_within_ulimits(Job& job, std::size_t bytes, RmaMemory memory);

/// Throws if /dev/shm is too small for `bytes`.
void require_shared_memory(std::size_t bytes);

}  // namespace wirelap::mpi
