#include <wirelap/ofi/transport.hpp>
#include <wirelap/suites/standard.hpp>

#include "parts.hpp"

void wirelap::add_ofi_suites(Registry& registry) { add_standard_suites<ofi::Transport>(registry); }
