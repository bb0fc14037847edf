#pragma once

#include <wirelap/error.hpp>

// Both take a positive libfabric error number.
namespace wirelap::ofi::detail {

const char* remedy_for(int error);
ExitCode exit_code_for(int error);

}  // namespace wirelap::ofi::detail
