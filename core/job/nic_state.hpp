#pragma once

// What the kernel tells of this host's NICs.

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>
#include <wirelap/results/nic.hpp>

namespace wirelap {

struct Interface {
  std::string name;
  std::uint32_t address = 0;  ///< IPv4, in the host's byte order.
};

/// The interfaces that are up and have an IPv4 address, without loopback.
std::vector<Interface> ip_interfaces();

/// The subnet of one of this host's addresses, such as "10.1.0.0/16", or nothing.
std::string subnet_of(std::uint32_t address);

/// The sorted names of the RDMA devices that have an active port.
std::vector<std::string> rdma_links_that_are_up();
/// The sorted names of those, and of `ip_interfaces`.
std::vector<std::string> links_that_are_up();

/// The NICs whose counters matter.
struct NicSelection {
  std::vector<std::string> domains{};  ///< As in "mlx5_0", "mlx5_0:1" or "efa_0-rdm".
  bool all_rdma = false;
  bool all_ethernet = false;
};

/// The folders in /sys/class of those NICs. A domain that is no NIC of the kernel's selects all.
std::vector<std::filesystem::path> select_nics(NicSelection selection,
                                               const std::filesystem::path& root = "/");

/// Their counters of errors and retransmissions, without those that are missing or unreadable.
CountersByNic read_counters(std::span<const std::filesystem::path> nics,
                            const std::filesystem::path& root = "/");

/// By how much counters have risen. One that is lower than before was reset, and is left out.
CountersByNic rises(const CountersByNic& before, const CountersByNic& after);

}  // namespace wirelap
