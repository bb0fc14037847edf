#pragma once

#include <mpi.h>

#include <wirelap/plan/registry.hpp>

namespace wirelap::mpi {

/// Adds the `mpi` back end, and MPI as the way in which ranks start and find each other. If the
/// program has called MPI_Init itself, the job is the ranks of `communicator`, and the program
/// also calls MPI_Finalize.
void add_backend(Registry& registry, MPI_Comm communicator = MPI_COMM_WORLD);

/// Sleeps until every rank of MPI_COMM_WORLD has called this. Call it before MPI_Finalize where
/// only some ranks measure: if one of those fails while another rank waits in MPI_Finalize, Open
/// MPI 4's mpirun can deadlock or crash. MPI_Barrier would spin on a core that is being measured.
void wait_for_all_ranks();

}  // namespace wirelap::mpi
