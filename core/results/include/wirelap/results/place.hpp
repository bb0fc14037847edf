#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wirelap {

/// Where one rank runs.
struct Place {
  std::string host;
  std::string machine;       ///< The OS's boot ID. Containers with one ID share cores and memory.
  std::vector<int> cpus;     ///< The logical processors that the rank may run on.
  std::vector<int> cores;    ///< The cores that `cpus` belong to.
  std::uint64_t memory = 0;  ///< Bytes available on the machine when the job began.
  std::uint64_t last_cache = 0;  ///< Bytes in the last-level cache of `cpus[0]`, or 0 if unknown.
};

/// The clock's smallest step and the cost of a read, in seconds: a `Duration` is too coarse.
struct ClockQuality {
  double resolution = 0;
  double cost = 0;
};

}  // namespace wirelap
