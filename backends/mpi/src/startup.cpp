#include "startup.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <wirelap/error.hpp>
#include <wirelap/mpi/checks.hpp>
#include <wirelap/mpi/quirks.hpp>

#include "job/host.hpp"
#include "text/words.hpp"

namespace wirelap::mpi {
namespace {

using detail::check;
using detail::compiled_library;
using detail::Quirk;

/// Whether the user or the site has set this parameter of Open MPI's.
bool is_configured(const std::string& name) {
  const std::filesystem::path prefix =
      std::filesystem::path(WIRELAP_MPIEXEC).parent_path().parent_path();
  for (const std::filesystem::path& file :
       {std::filesystem::path(environment("HOME").value_or("")) / ".openmpi/mca-params.conf",
        prefix / "etc/openmpi-mca-params.conf",
        std::filesystem::path("/etc/openmpi/openmpi-mca-params.conf")}) {
    std::ifstream settings(file);
    for (std::string line; std::getline(settings, line);) {
      if (split(line, '=').front() == name) return true;
    }
  }
  return environment(("OMPI_MCA_" + name).c_str()).has_value();
}

/// Keeps Open MPI's TCP on loopback, unless the user or the site has chosen interfaces.
void prefer_loopback() {
  for (const std::string prefix : {"btl_tcp_if_", "oob_tcp_if_"}) {
    // Open MPI refuses to have both.
    if (!is_configured(prefix + "exclude"))
      ::setenv(("OMPI_MCA_" + prefix + "include").c_str(), "lo", 0);
  }
}

}  // namespace

std::vector<std::string> launch_command(int ranks, bool oversubscribed) {
  if (has_quirk(compiled_library, Quirk::needs_mca_loopback)) prefer_loopback();
  if (has_quirk(compiled_library, Quirk::needs_mca_yield) && oversubscribed) {
    ::setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);
  }
  const char* built_with = WIRELAP_MPIEXEC;
  std::vector<std::string> words{::access(built_with, X_OK) == 0 ? built_with : "mpiexec", "-n",
                                 std::to_string(ranks)};
  for (const detail::QuirkRow& row : detail::quirk_table) {
    const bool needed = row.quirk == Quirk::needs_launcher_flags ||
                        (row.quirk == Quirk::needs_launcher_flags_as_root && ::geteuid() == 0);
    if (!needed || !row.applies_to(compiled_library)) continue;
    const auto flags = split(fmt::format(fmt::runtime(row.launcher_flags), ranks), ' ');
    words.insert(words.end(), flags.begin(), flags.end());
  }
  return words;
}

bool is_initialized() {
  int initialized = 0;
  MPI_Initialized(&initialized);
  return initialized != 0;
}

bool initialize() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized != 0) {
    throw Error(
        "MPI has been finalised; for more than one session, call MPI_Init before the first and "
        "MPI_Finalize after the last");
  }
  if (is_initialized()) return false;
  const bool on_one_host =
      environment("OMPI_COMM_WORLD_SIZE") == environment("OMPI_COMM_WORLD_LOCAL_SIZE") &&
      !environment("PMI_SIZE") && !environment("SLURM_STEP_ID");
  if (on_one_host) prefer_loopback();
  // The only other thread is the watchdog's, which never calls MPI, so either level is safe.
  const int level = has_quirk(compiled_library, Quirk::locks_above_thread_single)
                        ? MPI_THREAD_SINGLE
                        : MPI_THREAD_FUNNELED;
  int provided = 0;
  check(MPI_Init_thread(nullptr, nullptr, level, &provided), "MPI_Init_thread");
  // Some calls on requests report their errors here, whichever communicator the requests are on.
  for (MPI_Comm shared : {MPI_COMM_WORLD, MPI_COMM_SELF})
    check(MPI_Comm_set_errhandler(shared, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  return true;
}

}  // namespace wirelap::mpi
