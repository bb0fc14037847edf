#pragma once

#include <wirelap/measure/registry.hpp>

namespace wirelap {

void add_mpi_suites(Registry& registry);
void add_ofi_suites(Registry& registry);

}  // namespace wirelap
