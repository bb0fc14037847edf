#include <wirelap/mpi/backend.hpp>
#include <wirelap/mpi/transport.hpp>

#include "components.hpp"
#include "control.hpp"
#include "path.hpp"
#include "startup.hpp"

namespace wirelap::mpi {

void add_backend(Registry& registry, MPI_Comm communicator) {
  const BackendChoice only{.name = "mpi",
                           .limits = [](Needs) { return Transport::limits(); },
                           .open =
                               [=](Job& job, Needs needs) {
                                 return std::make_unique<BackendOf<Transport>>(job, communicator,
                                                                               needs);
                               }};
  registry.add(BackendFamily{
      .name = "mpi",
      .version = library_version,
      .survey =
          [] {
            return std::vector<std::string>{
                "standard " + std::to_string(MPI_VERSION) + "." + std::to_string(MPI_SUBVERSION),
                "launcher " WIRELAP_MPIEXEC};
          },
      .axes = {axes::wait},
      .find =
          [=](const std::string& provider, const Settings&, const Placement&) {
            if (!provider.empty()) {
              throw UsageError(
                  "--backend: mpi takes no provider; choose MPI's transport with the "
                  "launcher's own options, such as --mca");
            }
            return std::vector{only};
          },
      .is_reference = true,
      // An MPI may itself run over libfabric, UCX or PSM.
      .tuning_prefixes = {"OMPI_MCA_", "PRTE_MCA_", "MPICH_", "MPIR_CVAR_", "I_MPI_", "MV2_",
                          "MVP_", "FI_", "OFI_", "UCX_", "PSM2_", "PSM3_"},
      // Job identities, contact addresses and keys.
      .launcher_prefixes = {"OMPI_MCA_orte_", "OMPI_MCA_ess", "OMPI_MCA_pmix",
                            "OMPI_MCA_initial_wdir", "OMPI_MCA_plm", "OMPI_MCA_shmem_RUNTIME",
                            "PRTE_MCA_prte_", "I_MPI_INFO_", "I_MPI_HYDRA_"},
      .path = path_of,
      .title = "MPI"});
  registry.set_launcher({.family = "mpi",
                         .started = is_initialized,
                         .join = [=] { return join_job(communicator); },
                         .command = launch_command,
                         .time_to_initialize = time_to_initialize});
}

}  // namespace wirelap::mpi
