#pragma once

// How far apart a host's processors, NICs and GPUs are, by hwloc.

#include <string>
#include <wirelap/results/device.hpp>
#include <wirelap/results/nic.hpp>

namespace wirelap {

/// The least NUMA distance between two sockets.
inline constexpr int distance_between_sockets = 20;

/// The NUMA distance from the calling thread to the device with this PCI address, or else with this
/// kernel name. 0 if the device is not found, or if the thread may run in several sockets.
int numa_distance_to(const std::string& pci, const std::string& name);

/// The processors nearest to a device, as in "0-15,32-47". Empty if the device is not found.
std::string cpus_near(const std::string& pci, const std::string& name);

/// The distance from the NIC with this PCI address or kernel name to the GPU at PCI address `gpu`.
DeviceDistance distance_to_gpu(const std::string& pci, const std::string& name,
                               const std::string& gpu);
/// How results spell each `DeviceDistance`.
inline constexpr const char* device_distance_names =
    "same PCI switch|through PCI switches|same host bridge|same NUMA node|same "
    "socket|unknown|other socket";
std::string to_text(DeviceDistance distance);

/// "device 0 (NVIDIA H100, PCI 0000:41:00.0, NUMA distance 10)", without an unknown distance.
std::string to_text(const DeviceInfo& device);
/// "mlx5_0 (200 Gbit/s, NUMA distance 10)", without the parts that are unknown.
std::string to_text(const Nic& nic);

}  // namespace wirelap
