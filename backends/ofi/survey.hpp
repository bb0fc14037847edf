#pragma once

#include <string>
#include <vector>

namespace wirelap::ofi::detail {

/// Lines for `wirelap info`: the providers, best first, and their NICs.
std::vector<std::string> survey();

}  // namespace wirelap::ofi::detail
