#pragma once

// Which rank takes which NIC. docs/reference/nics.md gives the rules.

#include <span>
#include <string>
#include <vector>
#include <wirelap/job/job.hpp>

namespace wirelap::ofi::detail {

/// A NIC that a rank could take.
struct NicOption {
  Nic nic;
  std::string ip_address{};  ///< As bytes, for a socket provider.
  /// The kernel drops a packet that comes in from the subnet of another NIC.
  bool filters_strictly = false;
  bool is_named = false;  ///< `--domain` gives it to this rank.
};

struct NicShares {
  std::vector<Nic> by_rank;
  std::vector<std::string> warnings;
};

/// `options` has one or more for each rank. Only the kernel's sockets are `routed` from one network
/// to another.
NicShares share_nics(std::span<const std::vector<NicOption>> options, const Placement& placement,
                     bool routed);

}  // namespace wirelap::ofi::detail
