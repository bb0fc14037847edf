#include "launch/launchers.hpp"

#include <array>
#include <fstream>
#include <iterator>
#include <set>

#include "job/host.hpp"
#include "launch/slurm.hpp"

namespace wirelap::cli {
namespace {

enum class SetBy : unsigned char { own_launcher, srun, either };

struct LauncherSign {
  const char* rank;
  const char* size;
  SetBy set_by;
};

/// The variables by which each launcher numbers its ranks. One launcher may start another, as
/// mpirun does in a step of Slurm's, so the inner launchers come first.
constexpr auto launcher_signs = std::to_array<LauncherSign>({
    {rank_variable, ranks_variable, SetBy::own_launcher},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", SetBy::own_launcher},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", SetBy::own_launcher},
    {"MPIRUN_RANK", "MPIRUN_NPROCS", SetBy::own_launcher},  // MVAPICH's older names.
    {"PMI_ID", "", SetBy::own_launcher},                    // Hydra with -pmi-port.
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", SetBy::own_launcher},
    {"PMI_RANK", "PMI_SIZE", SetBy::either},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", SetBy::srun},
    {"PALS_RANKID", "", SetBy::either},
    {"ALPS_APP_PE", "", SetBy::either},
    {"PMIX_RANK", "", SetBy::either},
});

}  // namespace

std::optional<Launched> launched() {
  const SlurmRole role = slurm_role();
  // Of the launchers that set PMI_RANK, only Hydra also sets this variable.
  const bool by_hydra = environment("MPI_LOCALRANKID").has_value();
  for (const LauncherSign& sign : launcher_signs) {
    const std::optional<int> rank = environment_number(sign.rank);
    if (!rank || (sign.set_by == SetBy::srun && role != SlurmRole::task) ||
        (sign.set_by == SetBy::either && !by_hydra && is_from_slurms_shell(sign.rank)))
      continue;
    return Launched{*rank, environment_number(sign.size), sign.rank,
                    role == SlurmRole::task && sign.set_by != SetBy::own_launcher && !by_hydra};
  }
  return std::nullopt;
}

std::size_t launched_local_rank() {
  // As in `launcher_signs`, the inner launchers come first.
  for (const char* name :
       {rank_variable, "OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
        "FLUX_TASK_LOCAL_ID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"}) {
    if (const std::optional<int> rank = environment_number(name); rank >= 0)
      return static_cast<std::size_t>(*rank);
  }
  return static_cast<std::size_t>(std::max(0, launched().value_or(Launched{}).rank));
}

std::size_t hosts_in_allocation() {
  for (const char* count : {"SLURM_JOB_NUM_NODES", "NHOSTS"}) {
    if (const int hosts = environment_number(count).value_or(0); hosts > 0)
      return static_cast<std::size_t>(hosts);
  }
  // PBS and LSF name a file with a line for each slot.
  for (const char* file : {"PBS_NODEFILE", "LSB_DJOB_HOSTFILE"}) {
    std::ifstream slots(environment(file).value_or(""));
    const std::set<std::string> hosts(std::istream_iterator<std::string>{slots}, {});
    if (!hosts.empty()) return hosts.size();
  }
  return 1;
}

}  // namespace wirelap::cli
