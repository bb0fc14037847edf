#pragma once

#include <string>
#include <wirelap/job/nic.hpp>

namespace wirelap {

/// The least distance between two sockets.
inline constexpr int distance_between_sockets = 20;

/// `Nic::numa_distance` from the calling thread to the device with this PCI address, or else with
/// this name in the kernel. 0 if there is none, or if the thread may run in several sockets.
int numa_distance_to(const std::string& pci, const std::string& name);

/// The processors that are nearest to that device, as in "0-15,32-47", or nothing.
std::string cpus_near(const std::string& pci, const std::string& name);

/// "mlx5_0 (200 Gbit/s, NUMA distance 10)", as far as that is known.
std::string to_text(const Nic& nic);

}  // namespace wirelap
