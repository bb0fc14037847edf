#include "device_support.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <mpi.h>

#include <array>

#include "components.hpp"
#include "job/driver.hpp"
#include "job/host.hpp"

namespace wirelap::mpi {
namespace {

/// A library that takes device memory only while a variable is set, and not to 0.
struct DeviceSwitch {
  const char* library;
  const char* for_cuda;
  const char* for_rocm;
};

constexpr auto device_switches = std::to_array<DeviceSwitch>({
    {"CRAY MPICH", "MPICH_GPU_SUPPORT_ENABLED", "MPICH_GPU_SUPPORT_ENABLED"},
    {"MVAPICH2", "MV2_USE_CUDA", "MV2_USE_ROCM"},
    {"Intel(R) MPI", "I_MPI_OFFLOAD", "I_MPI_OFFLOAD"},
});

bool has_part(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}
bool is_switched_on(const char* variable) { return environment(variable).value_or("0") != "0"; }

/// Asks MPICH's or Open MPI's extension whether the library takes device memory. The functions are
/// looked up by name, since the loaded library may have other extensions than its header.
std::optional<bool> ask_library(const char* open_mpis_function, int mpichs_kind) {
  if (void* query = ::dlsym(RTLD_DEFAULT, "MPIX_GPU_query_support")) {
    int takes = 0;
    if (reinterpret_cast<int (*)(int, int*)>(query)(mpichs_kind, &takes) == MPI_SUCCESS)
      return takes != 0;
  }
  if (void* query = ::dlsym(RTLD_DEFAULT, open_mpis_function))
    return reinterpret_cast<int (*)()>(query)() != 0;
  return std::nullopt;
}

}  // namespace

const MpiSetup& this_mpi() {
  static const MpiSetup facts{whole_library_version(), selected_transport(),
                              ask_library("MPIX_Query_cuda_support", 0),
                              ask_library("MPIX_Query_rocm_support", 2),
                              ::dlsym(RTLD_DEFAULT, "ucp_init_version") != nullptr};
  return facts;
}

DeviceSupport support_for(MemoryKind kind, const MpiSetup& mpi) {
  const bool is_cuda = kind == MemoryKind::cuda;
  const std::string name = name_of_kind(kind);
  const auto refusal = [&](const std::string& remedy) {
    return DeviceSupport{DeviceSupport::no,
                         fmt::format("this MPI takes no {} memory; {}", name, remedy)};
  };
  DeviceSupport untold{
      DeviceSupport::unknown,
      fmt::format("this MPI cannot be asked whether it takes {} memory; it is tried, and the run "
                  "ends if it does not",
                  name)};
  for (const DeviceSwitch& row : device_switches) {
    const char* variable = is_cuda ? row.for_cuda : row.for_rocm;
    if (has_part(mpi.version, row.library) && !is_switched_on(variable))
      return refusal(fmt::format("set {}=1", variable));
  }
  const std::optional<bool> takes = is_cuda ? mpi.takes_cuda : mpi.takes_rocm;
  if (takes == true) return {DeviceSupport::yes};
  if (!has_part(mpi.version, "Open MPI")) {
    if (!takes) return untold;
    return refusal("use one that was built for it, and do not set MPIR_CVAR_ENABLE_GPU=0");
  }
  const std::string remedy =
      fmt::format("use an Open MPI that was built --with-{}{}", name,
                  is_cuda ? " (conda-forge's also needs OMPI_MCA_opal_cuda_support=true)" : "");
  // Open MPI answers only for its own components, and UCX may have the support that they lack. If
  // the components are linked in, as in version 5, nothing shows whether UCX is in use.
  const bool may_use_ucx =
      has_part(mpi.transport, "pml ucx") || (mpi.transport == "unknown" && mpi.has_loaded_ucx);
  return may_use_ucx ? DeviceSupport{untold.answer, untold.text + "; then " + remedy}
                     : refusal(remedy);
}

DevicePath device_path_of(const MpiSetup& mpi, const Placement& placement) {
  const bool only_tcp = mpi.transport == "pml ob1, btl self,tcp";
  const bool ofi_without_hmem = mpi.version.starts_with("MPICH") &&
                                has_part(mpi.version, "ch4:ofi") &&
                                !is_switched_on("MPIR_CVAR_CH4_OFI_ENABLE_HMEM");
  return only_tcp || (ofi_without_hmem && placement.hosts.size() > 1) ? DevicePath::staged
                                                                      : DevicePath::unknown;
}

}  // namespace wirelap::mpi
