#include <wirelap/mpi/backend.hpp>
#include <wirelap/mpi/transport.hpp>

#include "components.hpp"
#include "control.hpp"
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
      .choices =
          [=](const std::string& variant, const Options&, const Placement&) {
            if (!variant.empty()) {
              throw UsageError(
                  "--backend: mpi takes no provider; choose MPI's transport with the "
                  "launcher's own options, such as --mca");
            }
            return std::vector{only};
          },
      .version = library_version,
      .survey =
          [] {
            return std::vector<std::string>{
                "standard " + std::to_string(MPI_VERSION) + "." + std::to_string(MPI_SUBVERSION),
                "launcher " WIRELAP_MPIEXEC};
          }});
  registry.set_launcher({.family = "mpi",
                         .started = is_initialized,
                         .join = [=] { return join_job(communicator); },
                         .command = launch_command});
}

}  // namespace wirelap::mpi
