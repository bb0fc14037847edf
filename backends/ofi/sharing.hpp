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
  std::string ip_address{};  ///< The bytes of the sockaddr, for a socket provider.
  /// The kernel drops a packet that comes in from the subnet of another NIC.
  bool filters_strictly = false;
  bool is_named = false;  ///< `--domain` gives it to this rank.
};

struct NicShares {
  std::vector<Nic> by_rank;
  std::vector<std::string> warnings;
};

/// Chooses each rank's NIC from its `options`, of which it has at least one. `routed` means that
/// packets can cross from one network to another, which holds only for the kernel's sockets.
NicShares share_nics(std::span<const std::vector<NicOption>> options, const Placement& placement,
                     bool routed);

}  // namespace wirelap::ofi::detail
