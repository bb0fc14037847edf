#pragma once

#include <mpi.h>

#include <memory>
#include <wirelap/job/control.hpp>

namespace wirelap::mpi {

/// The control plane over `communicator`. If MPI is not yet initialised, this initialises it, and
/// the control plane's `close` finalises it.
std::unique_ptr<Control> join_job(MPI_Comm communicator);

}  // namespace wirelap::mpi
