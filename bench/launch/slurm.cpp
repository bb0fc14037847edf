#include "launch/slurm.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <wirelap/error.hpp>

#include "base/number.hpp"
#include "job/host.hpp"

namespace wirelap::cli {
namespace {

std::uint32_t slurm_id(const char* variable) {
  return leading_number<std::uint32_t>(environment(variable).value_or("")).value_or(0);
}

/// The first port that `srun --resv-ports` reserved, or else one that follows from the step's
/// number, below the ports that Linux hands out by itself.
int step_port() {
  if (const auto reserved = environment_number("SLURM_STEP_RESV_PORTS")) return *reserved;
  const std::uint64_t step =
      std::uint64_t{slurm_id("SLURM_JOB_ID")} * 101 + slurm_id("SLURM_STEP_ID");
  return static_cast<int>(20'000 + step % 12'000);
}

}  // namespace

SlurmRole slurm_role() {
  const std::optional<int> tasks = environment_number("SLURM_STEP_NUM_TASKS");
  if (!tasks) return SlurmRole::none;
  constexpr std::uint32_t first_special_step = 0xfffffff0;
  if (slurm_id("SLURM_STEP_ID") >= first_special_step) return SlurmRole::shell;
  if (!environment("SLURM_PTY_PORT") || environment_number("SLURM_TASK_PID") == ::getpid())
    return SlurmRole::task;
  // A step that is started from the shell inherits that variable, but not the terminal.
  const bool has_terminal = std::ifstream("/dev/tty").is_open();
  return *tasks == 1 || has_terminal ? SlurmRole::shell : SlurmRole::task;
}

bool is_from_slurms_shell(const char* variable) {
  const SlurmRole role = slurm_role();
  if (role == SlurmRole::task) {
    // Slurm's PMIs name their step, as in "slurm.pmix.JOB.STEP".
    const auto job =
        environment(std::string_view(variable) == "PMIX_RANK" ? "PMIX_NAMESPACE" : "PMI_JOBID");
    return environment("SLURM_PTY_PORT") && job &&
           !job->ends_with(
               fmt::format("{}.{}", slurm_id("SLURM_JOB_ID"), slurm_id("SLURM_STEP_ID")));
  }
  const std::string setting = fmt::format("{}={}", variable, environment(variable).value_or(""));
  std::ifstream shells(fmt::format("/proc/{}/environ", slurm_id("SLURM_TASK_PID")));
  for (std::string own; role == SlurmRole::shell && std::getline(shells, own, '\0');) {
    if (own == setting) return true;
  }
  return false;
}

bool step_has_pmi() {
  return std::ranges::any_of(std::array{"PMIX_RANK", "PMI_RANK"}, [](const char* variable) {
    return environment(variable) && !is_from_slurms_shell(variable);
  });
}

std::string first_host_in(std::string_view list) {
  std::string host;
  for (std::size_t at = 0; at < list.size() && list[at] != ','; ++at) {
    if (list[at] != '[') {
      host += list[at];
      continue;
    }
    host += list.substr(at + 1, list.find_first_of("-,]", at) - at - 1);
    at = list.find(']', at);
    if (at == std::string_view::npos) host.clear();
    if (host.empty()) break;
  }
  if (host.empty())
    throw UsageError(fmt::format("SLURM_STEP_NODELIST is '{}', which is no list of hosts", list));
  return host;
}

Rendezvous step_rendezvous(Duration timeout) {
  const int rank = environment_number("SLURM_PROCID").value_or(0);
  const bool one_host = environment_number("SLURM_STEP_NUM_NODES") == 1;
  if (rank == 0 && environment_number("SLURM_NODEID").value_or(0) != 0)
    throw UsageError(
        "without MPI, task 0 must run on the step's first node; change --distribution");
  const std::string host =
      one_host ? "127.0.0.1" : first_host_in(environment("SLURM_STEP_NODELIST").value_or(""));
  // The token keeps other steps out. Only a secret in WIRELAP_TOKEN keeps other people out.
  std::string token;
  for (const char* name :
       {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_STEP_LAUNCHER_PORT", "WIRELAP_TOKEN"})
    token += environment(name).value_or("") + " ";
  Rendezvous rendezvous = Rendezvous::at(fmt::format("{}:{}", host, step_port()), token, timeout);
  // On the listener's own node, the node's name may resolve to loopback.
  rendezvous.listens_everywhere = !one_host;
  return rendezvous;
}

}  // namespace wirelap::cli
