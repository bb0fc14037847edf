#pragma once

#include <map>
#include <string>
#include <vector>

namespace wirelap {

/// The GPU that one rank uses. A member that is not known is empty or 0.
struct DeviceInfo {
  int index = -1;  ///< Among the GPUs that the rank may see. Negative if it has none.
  std::string name{};
  std::string pci{};
  int numa_distance = 0;  ///< See `Nic::numa_distance`.
};

/// Each rank's GPU, under the name of each kind of memory that the run uses, such as "cuda".
using DevicesByKind = std::map<std::string, std::vector<DeviceInfo>>;

}  // namespace wirelap
