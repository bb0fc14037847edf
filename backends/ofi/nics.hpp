#pragma once

// A provider's NICs: which this rank has, and which it takes.

#include <span>

#include "providers.hpp"
#include "sharing.hpp"

namespace wirelap::ofi::detail {

/// The provider's NIC, with its link speed and its distances from the calling thread and from the
/// GPU whose PCI address is `gpu`.
Nic nic_of(const Provider& provider, const std::string& gpu = "");

/// Shares out the NICs of one provider, of which this rank has `own`, best first. `named` is the
/// list of `--domain`, or empty. Collective.
NicShares agree_on_nics(Job& job, std::span<const Provider> own,
                        std::span<const std::string> named);

}  // namespace wirelap::ofi::detail
