#pragma once

// Owning handles for hwloc.

#include <hwloc.h>

#include <memory>

namespace wirelap {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;
using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

inline Bitmap new_bitmap() { return {hwloc_bitmap_alloc(), &hwloc_bitmap_free}; }

/// Loads this host's topology. `configure` may set hwloc's flags and filters first.
Topology load_topology(void (*configure)(hwloc_topology_t) = nullptr);

/// The logical processors that the calling thread may use.
Bitmap allowed_cpus(hwloc_topology_t topology);

}  // namespace wirelap
