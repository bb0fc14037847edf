#pragma once

// Which providers a name in `--backend` may mean here.

#include <span>

#include "providers.hpp"

namespace wirelap::ofi::detail {

/// One provider, on each of its NICs, best first.
using ProviderNics = std::vector<Provider>;

/// Every provider here, best first.
std::vector<ProviderNics> ranked_providers(bool one_host);

/// The providers that `ofi:VARIANT` may mean and that have all `domains`, best first. Throws
/// `UsageError` if there is none.
std::vector<ProviderNics> candidates(const std::string& variant,
                                     std::span<const std::string> domains, bool one_host);

}  // namespace wirelap::ofi::detail
