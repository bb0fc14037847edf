#include <wirelap/mpi/transport.hpp>
#include <wirelap/suites/standard.hpp>

#include "parts.hpp"

void wirelap::add_mpi_suites(Registry& registry) { add_standard_suites<mpi::Transport>(registry); }
