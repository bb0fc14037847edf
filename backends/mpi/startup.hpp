#pragma once

// How ranks come to run: the launcher's command line, and MPI_Init.

#include <string>
#include <vector>
#include <wirelap/job/clock.hpp>

namespace wirelap::mpi {

/// The words that start `ranks` ranks on this host, up to the program's name. It also sets the
/// environment variables that they should inherit.
std::vector<std::string> launch_command(int ranks, bool oversubscribed);

bool is_initialized();

/// Initialises MPI unless the program has, and tells whether it did.
bool initialize();
/// How long that took.
Duration time_to_initialize();

}  // namespace wirelap::mpi
