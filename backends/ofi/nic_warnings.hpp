#pragma once

#include "sharing.hpp"

namespace wirelap::ofi::detail {

struct Routing {
  bool routed = false;    ///< The kernel carries packets from one network to another.
  bool filtered = false;  ///< Some NIC `filters_strictly`.
  bool has_common_network = false;
};

/// What spoils or limits a measurement on the `chosen` NICs. Both lists are by rank.
std::vector<std::string> nic_warnings(std::span<const std::vector<NicOption>> usable,
                                      std::span<const Nic> chosen, const Placement& placement,
                                      Routing routing);

}  // namespace wirelap::ofi::detail
