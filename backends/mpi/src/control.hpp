#pragma once

#include <mpi.h>

#include <memory>
#include <wirelap/job/control.hpp>

namespace wirelap::mpi {

/// The control plane over `communicator`. It initialises MPI if nobody has, and then its `close`
/// finalises it.
std::unique_ptr<Control> join_job(MPI_Comm communicator);

bool is_initialized();

/// Keeps Open MPI's TCP on loopback, unless the environment chooses interfaces.
void prefer_loopback();

}  // namespace wirelap::mpi
