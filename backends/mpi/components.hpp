#pragma once

#include <mpi.h>

#include <string>

// The MPI library's version and components. MPI has no call that reports its components, so these
// functions infer Open MPI's from its plug-ins and window names, or else return "unknown".
namespace wirelap::mpi {

/// The start of MPI_Get_library_version's text, such as "Open MPI v4.1.4".
std::string library_version();
/// All of MPI_Get_library_version's text, which may include how the library was configured.
std::string whole_library_version();
/// The components that carry messages, such as "pml ob1, btl self,vader", as at the first call.
const std::string& selected_transport();
std::string one_sided_component(MPI_Win window, const void* memory);

}  // namespace wirelap::mpi
