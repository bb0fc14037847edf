#pragma once

#include "sharing.hpp"

namespace wirelap::ofi::detail {

struct Routing {
  bool routed = false;    ///< The kernel carries packets from one network to another.
  bool filtered = false;  ///< Some NIC `filters_strictly`.
  bool has_common_network = false;
};

/// Warnings of what distorts or limits a measurement on the `chosen` NICs, such as an idle or a
/// distant NIC. `usable` and `chosen` are indexed by rank.
std::vector<std::string> nic_warnings(std::span<const std::vector<NicOption>> usable,
                                      std::span<const Nic> chosen, const Placement& placement,
                                      Routing routing);

}  // namespace wirelap::ofi::detail
