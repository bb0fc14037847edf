#include "job/topology.hpp"

#include <wirelap/error.hpp>

namespace wirelap {

Topology load_topology(void (*configure)(hwloc_topology_t)) {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) == 0) {
    Topology topology(raw, &hwloc_topology_destroy);
    if (configure != nullptr) configure(raw);
    if (hwloc_topology_load(raw) == 0) return topology;
  }
  throw Error("hwloc cannot read this host's topology; check that /sys is mounted");
}

Bitmap allowed_cpus(hwloc_topology_t topology) {
  Bitmap allowed = new_bitmap();
  if (hwloc_get_cpubind(topology, allowed.get(), HWLOC_CPUBIND_THREAD) != 0)
    hwloc_bitmap_fill(allowed.get());
  return allowed;
}

}  // namespace wirelap
