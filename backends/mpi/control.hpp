#pragma once

#include <mpi.h>

#include <memory>
#include <wirelap/job/control.hpp>

namespace wirelap::mpi {

/// The control plane over `communicator`. It initialises MPI if nobody has, and then its `close`
/// finalises it.
std::unique_ptr<Control> join_job(MPI_Comm communicator);

}  // namespace wirelap::mpi
