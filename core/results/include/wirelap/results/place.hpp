#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wirelap {

/// Where one rank runs.
struct Place {
  std::string host;
  std::string machine;       ///< The kernel's identity: containers on it share cores and memory.
  std::vector<int> cpus;     ///< The logical processors that it may run on.
  std::vector<int> cores;    ///< The cores that those belong to.
  std::uint64_t memory = 0;  ///< Bytes available on the machine when the job began.
  std::uint64_t last_cache = 0;  ///< Bytes in the outermost cache of its first processor, if known.
};

/// In seconds, since a read costs a fractional number of nanoseconds.
struct ClockQuality {
  double resolution = 0;
  double cost = 0;
};

}  // namespace wirelap
