#pragma once

#include <mpi.h>

#include <string>

// MPI has no call that tells which components it chose. These read the signs that Open MPI leaves,
// and say "unknown" where there are none.
namespace wirelap::mpi {

std::string library_version();
/// The same with all that follows, such as how the library was configured.
std::string whole_library_version();
std::string selected_transport();
std::string one_sided_component(MPI_Win window, const void* memory);

}  // namespace wirelap::mpi
