#include <thread>
#include <wirelap/job/together.hpp>
#include <wirelap/mpi/backend.hpp>
#include <wirelap/mpi/transport.hpp>

#include "algorithms.hpp"
#include "components.hpp"
#include "control.hpp"
#include "device_support.hpp"
#include "job/driver.hpp"
#include "path.hpp"
#include "plan/device_choice.hpp"
#include "startup.hpp"

namespace wirelap::mpi {
namespace {

/// Whether this rank's MPI takes `kind` memory. A rank without such a device answers yes, since its
/// MPI may say no merely because it finds no device.
DeviceSupport support_here(MemoryKind kind) {
  return visible_devices(kind).empty() ? DeviceSupport{DeviceSupport::yes}
                                       : support_for(kind, this_mpi());
}

std::unique_ptr<Backend> open_backend(Job& job, MPI_Comm communicator, Needs needs) {
  for (const MemoryKind kind : {needs.buffers.origin, needs.buffers.target}) {
    if (kind == MemoryKind::host) continue;
    together(job, [&] {
      const DeviceSupport support = support_here(kind);
      if (support.answer == DeviceSupport::no) throw Unsupported(support.text);
    });
  }
  return std::make_unique<BackendOf<Transport>>(job, communicator, needs);
}

void warn_if_untold(Job& job, std::span<const MemoryKind> kinds, BackendChoice& choice) {
  if (!is_initialized()) return;  // The ranks are yet to be started.
  for (const MemoryKind kind : kinds) {
    const DeviceSupport support = support_here(kind);
    const bool is_untold = support.answer == DeviceSupport::unknown;
    if (const auto text = job.first(is_untold ? std::optional(support.text) : std::nullopt))
      choice.warnings.push_back(*text);
  }
}

BackendChoice only_choice(MPI_Comm communicator, const Settings& settings) {
  return {.name = "mpi",
          .limits = [](Needs) { return Transport::limits(); },
          .open = [=](Job& job, Needs needs) { return open_backend(job, communicator, needs); },
          .settle = [kinds = device_kinds(settings)](
                        Job& job, BackendChoice& choice) { warn_if_untold(job, kinds, choice); }};
}

}  // namespace

void wait_for_all_ranks() {
  MPI_Request request = MPI_REQUEST_NULL;
  detail::check(MPI_Ibarrier(MPI_COMM_WORLD, &request), "MPI_Ibarrier");
  for (int done = 0; done == 0; std::this_thread::sleep_for(std::chrono::milliseconds(2)))
    detail::check(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "MPI_Test");
}

void add_backend(Registry& registry, MPI_Comm communicator) {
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
          [=](const std::string& provider, const Settings& settings, const Placement&) {
            if (!provider.empty()) {
              throw UsageError(
                  "--backend: mpi takes no provider; choose MPI's transport with the "
                  "launcher's own options, such as --mca");
            }
            return std::vector{only_choice(communicator, settings)};
          },
      .is_reference = true,
      // An MPI may itself run over libfabric, UCX or PSM.
      .tuning_prefixes = {"OMPI_MCA_", "PRTE_MCA_", "MPICH_", "MPIR_CVAR_", "I_MPI_", "MV2_",
                          "MVP_", "FI_", "OFI_", "UCX_", "PSM2_", "PSM3_"},
      // Job identities, contact addresses and keys.
      .launcher_prefixes = {"OMPI_MCA_orte_", "OMPI_MCA_ess", "OMPI_MCA_pmix",
                            "OMPI_MCA_initial_wdir", "OMPI_MCA_plm", "OMPI_MCA_shmem_RUNTIME",
                            "PRTE_MCA_prte_", "PRTE_MCA_plm", "I_MPI_INFO_", "I_MPI_HYDRA_"},
      .path = path_of,
      .title = "MPI",
      .algorithms = library_algorithms});
  registry.set_launcher({.family = "mpi",
                         .started = is_initialized,
                         .join = [=] { return join_job(communicator); },
                         .command = launch_command,
                         .time_to_initialize = time_to_initialize,
                         .ask_for_threads = ask_for_threads});
}

}  // namespace wirelap::mpi
