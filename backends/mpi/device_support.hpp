#pragma once

// Whether an MPI takes device memory. The standard has no call for that, so each has its own way.

#include <optional>
#include <string>
#include <wirelap/job/job.hpp>
#include <wirelap/job/memory_kind.hpp>
#include <wirelap/results/facts.hpp>

namespace wirelap::mpi {

/// What an MPI library reports about itself, once it is initialised.
struct MpiSetup {
  std::string version;      ///< The whole text of MPI_Get_library_version.
  std::string transport{};  ///< The result of `selected_transport`.
  /// The answers of the library's extension, such as MPIX_Query_cuda_support, if it has one.
  std::optional<bool> takes_cuda{};
  std::optional<bool> takes_rocm{};
  bool has_loaded_ucx = false;
};
const MpiSetup& this_mpi();

struct DeviceSupport {
  enum Answer : unsigned char { yes, no, unknown };
  Answer answer;
  std::string text{};  ///< The message for the user. Empty if the answer is yes.
};
DeviceSupport support_for(MemoryKind kind, const MpiSetup& mpi);

DevicePath device_path_of(const MpiSetup& mpi, const Placement& placement);

}  // namespace wirelap::mpi
