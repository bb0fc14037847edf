#include "loopback.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/words.hpp"
#include "job/host.hpp"

namespace wirelap::mpi {
namespace {

namespace fs = std::filesystem;

/// Every file from which Open MPI may take parameters.
std::vector<fs::path> parameter_files() {
  const fs::path prefix =
      environment("OPAL_PREFIX").value_or(fs::path(WIRELAP_MPIEXEC).parent_path().parent_path());
  std::vector<fs::path> files{fs::path(environment("HOME").value_or("")) /
                              ".openmpi/mca-params.conf"};
  for (const fs::path& folder : {fs::path(environment("OPAL_SYSCONFDIR").value_or(prefix / "etc")),
                                 fs::path("/etc/openmpi")}) {
    files.push_back(folder / "openmpi-mca-params.conf");
    files.push_back(folder / "openmpi-mca-params-override.conf");
  }
  // The last two variables are how `mpirun -am` and `mpirun --tune` pass their files on.
  for (const char* list :
       {"OMPI_MCA_mca_base_param_files", "OMPI_MCA_mca_param_files",
        "OMPI_MCA_mca_base_param_file_prefix", "OMPI_MCA_mca_base_envar_file_prefix"}) {
    for (const std::string& part : split(environment(list).value_or(""), ',')) {
      for (const std::string& file : split(part, ':')) files.emplace_back(file);
    }
  }
  return files;
}

bool is_configured(const std::string& name) {
  for (const fs::path& file : parameter_files()) {
    std::ifstream settings(file);
    for (std::string line; std::getline(settings, line);) {
      if (line.find(name) < line.find('#')) return true;
    }
  }
  return environment(("OMPI_MCA_" + name).c_str()).has_value();
}

}  // namespace

void prefer_loopback() {
  for (const std::string prefix : {"btl_tcp_if_", "oob_tcp_if_"}) {
    if (!is_configured(prefix + "include") && !is_configured(prefix + "exclude"))
      ::setenv(("OMPI_MCA_" + prefix + "include").c_str(), "lo", 0);
  }
}

bool launched_on_one_host() {
  const std::optional<int> ranks = environment_number("OMPI_COMM_WORLD_SIZE");
  return ranks && ranks == environment_number("OMPI_COMM_WORLD_LOCAL_SIZE");
}

}  // namespace wirelap::mpi
