#pragma once

#include <map>
#include <string>
#include <vector>

namespace wirelap {

/// The GPU that one rank uses. What is not known is empty or 0.
struct DeviceFacts {
  int index = -1;  ///< Among those that the rank may see. Negative if it has none.
  std::string name{};
  std::string pci{};
  int numa_distance = 0;  ///< As for a `Nic`.
};

/// By the name of a kind of memory, and then by rank. A kind that the run does not use is absent.
using DevicesByKind = std::map<std::string, std::vector<DeviceFacts>>;

}  // namespace wirelap
