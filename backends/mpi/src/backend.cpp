#include <unistd.h>

#include <cstdlib>
#include <wirelap/mpi/backend.hpp>
#include <wirelap/mpi/transport.hpp>

#include "components.hpp"
#include "control.hpp"

namespace wirelap::mpi {
namespace {

/// Ranks bind themselves, the same way under every MPI, so the launcher is told not to.
std::vector<std::string> launch_command(int ranks, [[maybe_unused]] bool oversubscribed) {
  const char* built_with = WIRELAP_MPIEXEC;
  std::vector<std::string> words{::access(built_with, X_OK) == 0 ? built_with : "mpiexec", "-n",
                                 std::to_string(ranks)};
#if defined(OPEN_MPI)
  prefer_loopback();
  if (oversubscribed) ::setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);
  // Naming the host keeps the ranks on it inside a batch allocation.
  words.insert(words.end(), {"--host", "localhost:" + std::to_string(ranks), "--oversubscribe",
                             "--bind-to", "none"});
  if (OMPI_MAJOR_VERSION < 5) words.emplace_back("--quiet");
  if (::geteuid() == 0) words.emplace_back("--allow-run-as-root");
#elif defined(MPICH)
  words.insert(words.end(),
               {"-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1"});
#endif
  return words;
}

}  // namespace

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
