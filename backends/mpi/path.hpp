#pragma once

#include <string>
#include <wirelap/plan/backend_family.hpp>

namespace wirelap::mpi {

/// What carries `traffic`, such as "TCP (btl tcp)", judged by the components that Open MPI has
/// selected. This is MPI's `BackendFamily::path`.
std::string path_of(const Traffic& traffic);

}  // namespace wirelap::mpi
