#pragma once

namespace wirelap::mpi {

/// Keeps Open MPI's TCP on loopback, unless the user or the site has chosen interfaces. Call it
/// before MPI_Init, and only where all ranks are known to share a host.
void prefer_loopback();

/// Whether Open MPI's launcher says that all ranks share this host.
bool launched_on_one_host();

}  // namespace wirelap::mpi
