#pragma once

#include <string>
#include <wirelap/plan/backend_family.hpp>

namespace wirelap::mpi {

/// What carries `traffic`, such as "TCP (btl tcp)", judged by the components that Open MPI has
/// selected and by the routes that UCX has told. This is MPI's `BackendFamily::path`.
Way path_of(const Traffic& traffic);

}  // namespace wirelap::mpi
