#pragma once

#include <string>
#include <wirelap/plan/backend_family.hpp>

namespace wirelap::mpi {

/// For `BackendFamily::path`, from the names of the components that Open MPI has selected.
std::string path_of(const Traffic& traffic);

}  // namespace wirelap::mpi
