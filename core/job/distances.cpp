#include "job/distances.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>
#include <span>
#include <wirelap/text/choices.hpp>

#include "base/words.hpp"
#include "job/topology.hpp"

namespace wirelap {
namespace {

constexpr int distance_within_node = 10;

/// The topology with I/O devices. It is separate from host.cpp's, since scanning buses takes time.
hwloc_topology_t with_devices() {
  static const Topology loaded = load_topology([](hwloc_topology_t topology) {
    // A device may lie in a socket that the job was not given.
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL);
    // These plugins would start a GPU's driver, or call an X server.
    for (const char* plugin : {"cuda", "nvml", "rsmi", "levelzero", "opencl", "gl"})
      hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, plugin);
  });
  return loaded.get();
}

/// Null if hwloc knows neither the address nor the name.
hwloc_obj_t find_device(const std::string& pci, const std::string& name) {
  hwloc_obj_t device = hwloc_get_pcidev_by_busidstring(with_devices(), pci.c_str());
  for (hwloc_obj_t next = nullptr;
       device == nullptr && (next = hwloc_get_next_osdev(with_devices(), next)) != nullptr;) {
    if (next->name != nullptr && name == next->name) device = next;
  }
  return device;
}

bool hangs_from(const hwloc_obj* device, const hwloc_obj* bridge) {
  while (device != nullptr && device != bridge) device = device->parent;
  return device != nullptr;
}

/// The socket or other non-I/O object that a device is attached to. Null if the device is unknown.
const hwloc_obj* holder_of(const std::string& pci, const std::string& name) {
  hwloc_obj_t device = find_device(pci, name);
  return device != nullptr ? hwloc_get_non_io_ancestor_obj(with_devices(), device) : nullptr;
}

/// The least distance between a NUMA node of `from` and one of `to`, or 0 if unknown.
int distance_between(hwloc_const_nodeset_t from, hwloc_const_nodeset_t to) {
  if (hwloc_bitmap_intersects(from, to) != 0) return distance_within_node;
  unsigned count = 1;
  hwloc_distances_s* matrix = nullptr;
  hwloc_distances_get_by_type(with_devices(), HWLOC_OBJ_NUMANODE, &count, &matrix,
                              HWLOC_DISTANCES_KIND_MEANS_LATENCY, 0);
  if (matrix == nullptr) return distance_between_sockets;  // As Linux assumes.
  int least = INT_MAX;
  const std::span nodes(matrix->objs, matrix->nbobjs);
  for (std::size_t row = 0; row < nodes.size(); ++row) {
    for (std::size_t column = 0; column < nodes.size(); ++column) {
      if (hwloc_bitmap_isset(from, nodes[row]->os_index) != 0 &&
          hwloc_bitmap_isset(to, nodes[column]->os_index) != 0)
        least = std::min(least, static_cast<int>(matrix->values[row * nodes.size() + column]));
    }
  }
  hwloc_distances_release(with_devices(), matrix);
  return least == INT_MAX ? 0 : least;
}

/// How many sockets hold some of `cpus`.
int sockets_of(hwloc_const_cpuset_t cpus) {
  int sockets = 0;
  for (hwloc_obj_t socket = nullptr; (socket = hwloc_get_next_obj_covering_cpuset_by_type(
                                          with_devices(), cpus, HWLOC_OBJ_PACKAGE, socket));)
    ++sockets;
  return sockets;
}

}  // namespace

int numa_distance_to(const std::string& pci, const std::string& name) {
  const hwloc_obj* holder = holder_of(pci, name);
  if (holder == nullptr) return 0;
  const Bitmap cpus = allowed_cpus(with_devices());
  // hwloc attaches a device to the whole machine if the firmware does not give its place.
  if (sockets_of(cpus.get()) > 1 || sockets_of(holder->cpuset) > 1) return 0;
  const Bitmap nodes = new_bitmap();
  hwloc_cpuset_to_nodeset(with_devices(), cpus.get(), nodes.get());
  return distance_between(nodes.get(), holder->nodeset);
}

std::string cpus_near(const std::string& pci, const std::string& name) {
  const hwloc_obj* holder = holder_of(pci, name);
  std::array<char, 256> list{};
  if (holder != nullptr) hwloc_bitmap_list_snprintf(list.data(), list.size(), holder->cpuset);
  return list.data();
}

DeviceDistance distance_to_gpu(const std::string& pci, const std::string& name,
                               const std::string& gpu) {
  const hwloc_obj* nic = find_device(pci, name);
  const hwloc_obj* other = find_device(gpu, "");
  if (nic == nullptr || other == nullptr) return DeviceDistance::unknown;
  // A PCI switch is two bridges deep: the device's downstream port, and the upstream port.
  int bridges = 0;
  for (const hwloc_obj* above = nic->parent; above != nullptr; above = above->parent) {
    if (above->type != HWLOC_OBJ_BRIDGE) continue;
    ++bridges;
    if (!hangs_from(other, above)) continue;
    if (above->attr->bridge.upstream_type == HWLOC_OBJ_BRIDGE_HOST)
      return DeviceDistance::same_host_bridge;
    return bridges <= 2 ? DeviceDistance::same_pci_switch : DeviceDistance::through_pci_switches;
  }
  const hwloc_obj* one = holder_of(pci, name);
  const hwloc_obj* two = holder_of(gpu, "");
  if (sockets_of(one->cpuset) > 1 || sockets_of(two->cpuset) > 1) return DeviceDistance::unknown;
  const int distance = distance_between(one->nodeset, two->nodeset);
  if (distance == 0) return DeviceDistance::unknown;
  if (distance == distance_within_node) return DeviceDistance::same_numa_node;
  return distance < distance_between_sockets ? DeviceDistance::same_socket
                                             : DeviceDistance::other_socket;
}

std::string to_text(DeviceDistance distance) {
  return std::string(detail::choice_at(device_distance_names, static_cast<std::size_t>(distance)));
}

std::string to_text(const DeviceInfo& device) {
  if (device.index < 0) return "no device";
  return fmt::format(
      "device {} ({}, PCI {}{})", device.index, device.name, device.pci,
      device.numa_distance > 0 ? fmt::format(", NUMA distance {}", device.numa_distance) : "");
}

std::string to_text(const Nic& nic) {
  std::vector<std::string> facts;
  if (nic.bits_per_second > 0)
    facts.push_back(fmt::format("{:g} Gbit/s", static_cast<double>(nic.bits_per_second) / 1e9));
  if (nic.numa_distance > 0) facts.push_back(fmt::format("NUMA distance {}", nic.numa_distance));
  if (nic.device_distance != DeviceDistance::unknown)
    facts.push_back("to the device: " + to_text(nic.device_distance));
  return facts.empty() ? nic.name : fmt::format("{} ({})", nic.name, join(facts));
}

}  // namespace wirelap
