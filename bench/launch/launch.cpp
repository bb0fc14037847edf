#include "launch/launch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <random>

#include "job/host.hpp"
#include "job/rendezvous.hpp"
#include "launch/output_relay.hpp"
#include "launch/signals.hpp"
#include "launch/spawn.hpp"

namespace wirelap::cli {
namespace {

constexpr const char* launch_variable = "WIRELAP_LAUNCHED";
constexpr const char* cpus_variable = "WIRELAP_LAUNCHED_CPUS";
constexpr const char* rendezvous_variable = "WIRELAP_LAUNCHED_MEETING";

ExitCode outcome_of(int status) {
  const int code = exit_code_in(status);
  if (code <= static_cast<int>(ExitCode::lost) || code == static_cast<int>(ExitCode::interrupted)) {
    return static_cast<ExitCode>(code);
  }
  print_error(fmt::format("a rank was lost ({}); the results files hold the finished rows",
                          describe_exit(code)));
  return ExitCode::lost;
}

ExitCode await(std::vector<pid_t> children, const HeldSignals& signals) {
  ExitCode outcome = ExitCode::ok;
  // Once the job is lost, its other processes are asked to end, and in the end made to.
  constexpr int seconds_to_save = 20;
  for (int quiet_seconds = 0; !children.empty();) {
    const int signal = signals.next();
    if (is_stop(signal) && outcome == ExitCode::ok) {
      outcome = ExitCode::interrupted;
      std::ranges::for_each(children, ask_to_end);
    } else if (signal < 0 && outcome != ExitCode::ok) {
      if (++quiet_seconds == 1 && outcome != ExitCode::interrupted)
        std::ranges::for_each(children, ask_to_end);
      for (const pid_t child : children) {
        if (quiet_seconds >= seconds_to_save) ::kill(child, SIGKILL);
      }
    }
    std::erase_if(children, [&](pid_t child) {
      int status = 0;
      if (::waitpid(child, &status, WNOHANG) != child) return false;
      if (outcome == ExitCode::ok) outcome = outcome_of(status);
      return true;
    });
  }
  return outcome;
}

/// Without a launcher, the ranks meet on loopback, with a token that other users cannot know.
ExitCode launch_directly(const Words& words, int ranks, const HeldSignals& signals) {
  const ReservedPort port;
  std::random_device random;
  ::setenv("WIRELAP_TOKEN",
           fmt::format("{:x}{:x}{:x}{:x}", random(), random(), random(), random()).c_str(), 1);
  ::setenv(rendezvous_variable, port.address().c_str(), 1);
  ::setenv(ranks_variable, std::to_string(ranks).c_str(), 1);
  std::vector<pid_t> children;
  for (int rank = 0; rank < ranks; ++rank) {
    ::setenv(rank_variable, std::to_string(rank).c_str(), 1);
    children.push_back(spawn({words}));
  }
  for (const char* name : {rendezvous_variable, ranks_variable, rank_variable}) ::unsetenv(name);
  return await(children, signals);
}

}  // namespace

bool self_launched() { return environment(launch_variable).has_value(); }

std::optional<std::string> allocation_warning(const Placement& placement) {
  const std::size_t hosts = hosts_in_allocation();
  if (hosts == 1 || placement.hosts.size() > 1) return std::nullopt;
  return fmt::format(
      "this allocation has {} hosts, but wirelap started all ranks on {}, so the fabric is not "
      "measured; start it under srun or mpirun",
      hosts, placement.hosts.front());
}

bool on_terminal() {
  return ::isatty(STDERR_FILENO) != 0 || environment(launch_variable) == "terminal";
}

std::optional<std::string> chosen_cpus() { return environment(cpus_variable); }

std::optional<std::string> chosen_rendezvous() { return environment(rendezvous_variable); }

ExitCode launch(const Registry& registry, int ranks, const Words& line) {
  const std::vector<int> cores = usable_cores();
  const bool oversubscribed = std::cmp_greater(ranks, cores.size());
  ::setenv(launch_variable, on_terminal() ? "terminal" : "plain", 1);
  if (!oversubscribed) ::setenv(cpus_variable, fmt::format("{}", fmt::join(cores, ",")).c_str(), 1);
  Words words = line;
  words.front() = std::filesystem::read_symlink("/proc/self/exe");

  std::optional<HeldSignals> signals(std::in_place);
  const std::optional<Launcher>& launcher = registry.launcher();
  if (!launcher) return launch_directly(words, ranks, *signals);
  const Words before = launcher->command(ranks, oversubscribed);
  words.insert(words.begin(), before.begin(), before.end());
  Child child{.words = words, .remedy = "; install the MPI that wirelap was built with"};
  // A terminal takes all that it gets, and shows it in order with standard error.
  if (::isatty(STDOUT_FILENO) != 0) return await({spawn(child)}, *signals);
  OutputRelay relay;
  child.output = relay.input();
  const ExitCode outcome = await({spawn(child)}, *signals);
  signals.reset();  // The rest waits for whoever reads the output, and a signal may cut that short.
  try {
    relay.finish();
  } catch (const Error& error) {
    print_error(error.what());
    return std::max(outcome, ExitCode::failed);
  }
  return outcome;
}

}  // namespace wirelap::cli
