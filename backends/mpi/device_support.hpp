#pragma once

// Whether an MPI takes device memory. The standard has no call for that, so each has its own way.

#include <optional>
#include <string>
#include <wirelap/job/job.hpp>
#include <wirelap/job/memory_kind.hpp>
#include <wirelap/results/facts.hpp>

namespace wirelap::mpi {

/// What a library tells of itself, once it is initialised.
struct MpiFacts {
  std::string version;      ///< All that MPI_Get_library_version gives.
  std::string transport{};  ///< As `selected_transport` gives it.
  /// The answers of its own extension, where it has one.
  std::optional<bool> takes_cuda{};
  std::optional<bool> takes_rocm{};
  bool has_loaded_ucx = false;
};
const MpiFacts& this_mpi();

struct DeviceSupport {
  enum Answer : unsigned char { yes, no, unknown };
  Answer answer;
  std::string text{};  ///< For a user, unless it is yes.
};
DeviceSupport support_for(MemoryKind kind, const MpiFacts& mpi);

DevicePath device_path_of(const MpiFacts& mpi, const Placement& placement);

}  // namespace wirelap::mpi
