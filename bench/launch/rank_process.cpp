#include "launch/rank_process.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <wirelap/job/together.hpp>
#include <wirelap/text/units.hpp>

#include "plan/device_choice.hpp"
#include "job/host.hpp"
#include "job/solo_control.hpp"
#include "launch/launch.hpp"
#include "launch/slurm.hpp"
#include "base/words.hpp"

namespace wirelap::cli {

namespace {

/// For a host's ranks in turn: those of `--cpus`, or else those that `launch` chose.
std::vector<int> cpus_of(const Arguments& arguments) {
  const std::optional<std::string> text =
      arguments.has(options::cpus) ? arguments.given.at(options::cpus.name) : chosen_cpus();
  std::vector<int> cpus;
  try {
    // Not through `Settings`, since a processor may stand in the list twice.
    for (const std::string& item : text.value_or("").empty() ? Words{} : split(*text, ',')) {
      const auto [first, last, step] = options::CpuRange::parse(item);
      for (int cpu = first; cpu <= last; cpu += step) cpus.push_back(cpu);
    }
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--{}: {}", options::cpus.name, error.what()));
  }
  return cpus;
}

/// A rank that asked for `--help`, or runs another program, never joins. That should cost the
/// others little more than their timeout, and yet a launcher takes its time over a large job.
Duration time_to_start(const JobSettings& settings) {
  using namespace std::chrono_literals;
  const std::optional<int> ranks = launched().value_or(Launched{}).ranks;
  const Duration most = settings.timeout + Watchdog::usual_time_to_start;
  if (!ranks || self_launched() || settings.rendezvous) return most;
  return std::clamp<Duration>(5s + *ranks * 100ms, settings.timeout, most);
}

void expect_ranks(const JobSettings& settings, int ranks) {
  for (const BackendFamily* family : settings.families) {
    if (family->expect_ranks) family->expect_ranks(ranks);
  }
}

/// False if the launcher has bound this rank already, to another core than its own of `cpus`.
bool bind_unless_bound(const std::vector<int>& cpus, std::size_t local_rank) {
  if (cpus.empty()) return true;
  const int cpu = cpus[local_rank % cpus.size()];
  const Place place = this_place();
  if (place.cores.size() <= 1 && !self_launched()) return std::ranges::count(place.cpus, cpu) > 0;
  bind_to_cpu(cpu);
  return true;
}

/// The nearest device depends on the binding, so that comes early too. `bind` reports a bad one.
void take_devices(const JobSettings& settings) {
  if (device_kinds(settings.run_settings).empty()) return;
  const std::size_t local_rank = launched_local_rank();
  try {
    bind_unless_bound(settings.cpus, local_rank);
  } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch)
  }
  take_devices_early(settings.run_settings, local_rank);
}

void meet_as_launched(Rendezvous rendezvous, JobSettings& settings) {
  rendezvous.rank = launched().value_or(Launched{}).rank;
  rendezvous.timeout += std::chrono::seconds(15);
  settings.listens = rendezvous.rank == 0;
  settings.rendezvous = std::move(rendezvous);
}

/// For a process that a launcher started, and that finds itself a job of one rank. Only the
/// launcher's numbering can pick one to report it.
std::string why_alone(const Launched& told) {
  constexpr const char* remedy =
      "use the launcher that `wirelap info` names, or --listen and --connect";
  if (told.rank == 0 && !told.ranks) {
    return fmt::format(
        "a launcher has set {}, and yet this is a job of one rank; {}, or give -n 1 if one is "
        "meant",
        told.variable, remedy);
  }
  if (told.rank != (told.ranks ? 0 : 1)) return "";
  return fmt::format("the launcher started several processes, but each is a job of one rank; {}",
                     remedy);
}

}  // namespace

options::CpuRange options::CpuRange::parse(std::string_view text) {
  const auto number = [](std::string_view digits, std::uint64_t least = 0) {
    return static_cast<int>(parse_count(digits, least, 1'000'000));
  };
  const std::size_t dash = text.find('-', 1);
  if (dash == std::string_view::npos) return {number(text), number(text)};
  const std::size_t colon = text.find(':', dash);
  const CpuRange range{number(text.substr(0, dash)),
                       number(text.substr(dash + 1, colon - dash - 1)),
                       colon == std::string_view::npos ? 1 : number(text.substr(colon + 1), 1)};
  if (range.last < range.first)
    throw UsageError(fmt::format("the range '{}' ends below its start", text));
  return range;
}

Value options::CpuRange::stored() const { return fmt::format("{}-{}:{}", first, last, step); }

std::vector<AnyAxis> job_options() {
  return {options::ranks, options::listen, options::connect, options::cpus, axes::timeout};
}

JobSettings JobSettings::from(const Arguments& arguments) {
  JobSettings settings{arguments.value(axes::timeout), cpus_of(arguments)};
  if (arguments.has(options::ranks))
    settings.ranks = static_cast<int>(arguments.value(options::ranks));
  const auto meet_at = [&](std::string_view address) {
    return Rendezvous::at(address, environment("WIRELAP_TOKEN").value_or(""), settings.timeout);
  };
  if (arguments.has(options::listen) && arguments.has(options::connect))
    throw UsageError("give --listen or --connect, not both");
  settings.listens = arguments.has(options::listen);
  const Axis<std::string>& option = settings.listens ? options::listen : options::connect;
  try {
    if (arguments.has(option)) settings.rendezvous = meet_at(arguments.value(option));
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--{}: {}", option.name, error.what()));
  }
  if (const std::optional<std::string> address = chosen_rendezvous())
    meet_as_launched(meet_at(*address), settings);
  return settings;
}

void JobSettings::meet_through_slurm(const Registry& registry) {
  if (rendezvous || !launched().value_or(Launched{}).by_srun) return;
  if (const std::optional<Launcher>& launcher = registry.launcher()) {
    const bool is_needed = std::ranges::count(families, launcher->family, &BackendFamily::name) > 0;
    if (is_needed || step_has_pmi() || launcher->started()) return;
  }
  meet_as_launched(step_rendezvous(timeout), *this);
}

int JobSettings::ranks_to_start() const {
  return ranks.value_or(static_cast<int>(Settings().value(options::ranks)));
}

RankProcess::RankProcess(const Registry& registry, const JobSettings& settings, Words line)
    : watchdog_(settings.timeout, launched().value_or(Launched{}).rank, Watchdog::Signals::handled,
                time_to_start(settings)),
      line_(std::move(line)),
      own_terminal_(settings.rendezvous && !launched()) {
  if (self_launched()) ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  try {
    join(registry, settings);
    start_job();
  } catch (const std::exception& error) {
    watchdog_.end(exit_code_of(error), error.what());
  }
}

void RankProcess::join(const Registry& registry, const JobSettings& settings) {
  const std::optional<Launched> told = launched();
  if (settings.rendezvous) {
    const bool numbered = settings.rendezvous->rank && told && told->ranks;
    const int ranks = numbered ? *told->ranks : settings.ranks_to_start();
    Words listeners_line;
    // A launcher has given each rank its own arguments.
    control_ = settings.listens
                   ? listen_for_ranks(*settings.rendezvous, ranks, line_)
                   : connect_to_listener(*settings.rendezvous, numbered ? listeners_line : line_);
    expect_ranks(settings, control_->size());
    return;
  }
  const std::optional<Launcher>& launcher = registry.launcher();
  const bool programs_own = launcher && launcher->started();
  if (!programs_own && told && told->ranks) expect_ranks(settings, *told->ranks);
  if (!programs_own) take_devices(settings);
  control_ = launcher ? launcher->join() : std::make_unique<SoloControl>();
  if (programs_own || !told || control_->size() > 1) return;
  if (told->rank > 0 || (told->ranks ? told->ranks : settings.ranks) != 1)
    watchdog_.end(ExitCode::usage, why_alone(*told));
}

void RankProcess::start_job() {
  watchdog_.watch(nullptr);
  job_.reset();
  job_ = std::make_unique<Job>(*control_, this_place(), measure_clock());
  if (self_launched()) job_->set_self_launched(allocation_warning(job_->placement()));
  watchdog_.watch(job_.get());
}

void RankProcess::bind(const std::vector<int>& cpus) {
  bool overruled = false;
  together(*job_, [&] {
    overruled = !bind_unless_bound(cpus, job_->placement().local_rank(job_->rank()));
  });
  if (job_->any(overruled) && job_->rank() == 0) {
    print_warning(
        "the launcher has bound the ranks already, so --cpus is not applied; pass it "
        "--bind-to none");
  }
  start_job();
}

ExitCode RankProcess::work_and_leave(const std::function<ExitCode()>& work) {
  ExitCode code = ExitCode::ok;
  try {
    try {
      code = work();
    } catch (const UsageError& error) {
      if (job_->rank() == 0 || own_terminal_) print_error(error.what());
      code = ExitCode::usage;
    }
    job_->set_activity("leaving the job");
    code = static_cast<ExitCode>(static_cast<int>(job_->max(static_cast<int>(code))));
    watchdog_.watch(nullptr);
    job_.reset();
    control_->close();
  } catch (const std::exception& error) {
    watchdog_.end(exit_code_of(error), error.what());
  }
  return code;
}

}  // namespace wirelap::cli
