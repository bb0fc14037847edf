#pragma once

#include <mpi.h>

#include <wirelap/plan/registry.hpp>

namespace wirelap::mpi {

/// Adds the `mpi` back end, and MPI as the way in which ranks start and find each other. If the
/// program has called MPI_Init itself, the job is the ranks of `communicator`, and the program
/// also calls MPI_Finalize.
void add_backend(Registry& registry, MPI_Comm communicator = MPI_COMM_WORLD);

}  // namespace wirelap::mpi
