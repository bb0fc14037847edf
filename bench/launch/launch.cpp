#include "launch/launch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <random>
#include <utility>

#include "base/number.hpp"
#include "job/host.hpp"
#include "job/rendezvous.hpp"
#include "launch/output_relay.hpp"
#include "launch/signals.hpp"
#include "launch/supervise.hpp"

namespace wirelap::cli {
namespace {

constexpr const char* launch_variable = "WIRELAP_LAUNCHED";
constexpr const char* cpus_variable = "WIRELAP_LAUNCHED_CPUS";
constexpr const char* rendezvous_variable = "WIRELAP_LAUNCHED_MEETING";

/// Runs the ranks, or their launcher, to the end.
ExitCode run_ranks(const std::vector<Child>& children, const HeldSignals& signals) {
  constexpr std::chrono::seconds time_to_save(20);
  const Ending ending = supervise(children, signals, time_to_save);
  const auto code = ending.interrupted ? ExitCode::interrupted : static_cast<ExitCode>(ending.code);
  if (code <= ExitCode::lost || code == ExitCode::interrupted) return code;
  print_error(fmt::format("a rank was lost ({}); the results files hold the finished rows",
                          describe_exit(ending.code)));
  return ExitCode::lost;
}

/// Without a launcher, the ranks meet on loopback, with a token that other users cannot know.
ExitCode launch_directly(Child child, int ranks, const HeldSignals& signals) {
  const ReservedPort port;
  std::random_device random;
  child.variables["WIRELAP_TOKEN"] =
      fmt::format("{:x}{:x}{:x}{:x}", random(), random(), random(), random());
  child.variables[rendezvous_variable] = port.address();
  child.variables[ranks_variable] = std::to_string(ranks);
  std::vector<Child> children;
  for (int rank = 0; rank < ranks; ++rank)
    children.emplace_back(child).variables[rank_variable] = std::to_string(rank);
  return run_ranks(children, signals);
}

}  // namespace

bool is_in_a_job(const Registry& registry) {
  return launched() || (registry.launcher() && registry.launcher()->started());
}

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

std::optional<std::uint64_t> planned_launches() {
  return leading_number<std::uint64_t>(environment(planned_launches_variable).value_or(""));
}

ExitCode launch(const Registry& registry, int ranks, const Words& line,
                std::optional<std::uint64_t> one_of) {
  const std::vector<int> cores = usable_cores();
  const bool oversubscribed = std::cmp_greater(ranks, cores.size());
  Child child{line, {{launch_variable, on_terminal() ? "terminal" : "plain"}}};
  child.words.front() = own_program();
  if (one_of) child.variables[planned_launches_variable] = std::to_string(*one_of);
  if (!oversubscribed) child.variables[cpus_variable] = fmt::format("{}", fmt::join(cores, ","));

  std::optional<HeldSignals> signals(std::in_place);
  const std::optional<Launcher>& launcher = registry.launcher();
  if (!launcher) return launch_directly(child, ranks, *signals);
  const Words before = launcher->command(ranks, oversubscribed);
  child.words.insert(child.words.begin(), before.begin(), before.end());
  child.remedy = "; install the MPI that wirelap was built with";
  // A terminal needs no relay: it takes all output, and shows it in order with standard error.
  if (::isatty(STDOUT_FILENO) != 0) return run_ranks({child}, *signals);
  OutputRelay relay;
  child.output = relay.input();
  child.output_reader = relay.output();
  const ExitCode outcome = run_ranks({child}, *signals);
  signals.reset();  // `finish` waits for whoever reads the output, and a signal may cut that short.
  try {
    relay.finish();
  } catch (const Error& error) {
    print_error(error.what());
    return std::max(outcome, ExitCode::failed);
  }
  return outcome;
}

}  // namespace wirelap::cli
