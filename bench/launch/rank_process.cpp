#include "launch/rank_process.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <wirelap/job/together.hpp>
#include <wirelap/text/units.hpp>

#include "base/words.hpp"
#include "job/host.hpp"
#include "job/solo_control.hpp"
#include "launch/launch.hpp"
#include "launch/slurm.hpp"
#include "plan/device_choice.hpp"

namespace wirelap::cli {

namespace {

/// How long the ranks have to meet. A rank that asked for `--help`, or runs another program, never
/// joins. That should cost the others little more than their timeout, and yet a launcher takes its
/// time over a large job.
Duration time_to_start(const JobSettings& settings) {
  using namespace std::chrono_literals;
  const std::optional<int> ranks = launched().value_or(Launched{}).ranks;
  const Duration most = settings.timeout + Watchdog::usual_time_to_start;
  if (!ranks || self_launched() || settings.rendezvous) return most;
  return std::clamp<Duration>(5s + *ranks * 100ms, settings.timeout, most);
}

/// Whether the run measures the launcher's own library.
bool uses(const JobSettings& settings, const Launcher& launcher) {
  return std::ranges::count(settings.families, launcher.family, &BackendFamily::name) > 0;
}

void expect_ranks(const JobSettings& settings, int ranks) {
  for (const BackendFamily* family : settings.families) {
    if (family->expect_ranks) family->expect_ranks(ranks);
  }
}

/// A library that offers no choice is refused later, by the plan, on all ranks at once.
void open_algorithms(const JobSettings& settings) {
  try {
    for (const BackendFamily* family : settings.families) {
      if (family->algorithms) family->algorithms();
    }
  } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch)
  }
}

/// Binds this rank to its processor among `cpus`. Returns false if the launcher has bound it to
/// another core already.
bool bind_unless_bound(const std::vector<int>& cpus, std::size_t local_rank) {
  if (cpus.empty()) return true;
  const int cpu = cpus[local_rank % cpus.size()];
  const Place place = this_place();
  if (place.cores.size() <= 1 && !self_launched()) return std::ranges::count(place.cpus, cpu) > 0;
  bind_to_cpu(cpu);
  return true;
}

/// Takes this rank's devices before it joins. The nearest device depends on the binding, so the
/// rank is bound first; `RankProcess::bind` reports a bad binding later.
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

/// The error for a process that a launcher started, and that finds itself a job of one rank. It is
/// empty for all processes but one, going by the launcher's numbering, so that it is printed once.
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

void JobSettings::meet_as_told() {
  if (const std::optional<std::string> address = chosen_rendezvous()) {
    meet_as_launched(Rendezvous::at(*address, environment("WIRELAP_TOKEN").value_or(""), timeout),
                     *this);
  }
}

void JobSettings::meet_through_slurm(const Registry& registry) {
  if (rendezvous || !launched().value_or(Launched{}).by_srun) return;
  if (const std::optional<Launcher>& launcher = registry.launcher()) {
    if (uses(*this, *launcher) || step_has_pmi() || launcher->started()) return;
  }
  meet_as_launched(step_rendezvous(timeout), *this);
}

RankProcess::RankProcess(const Registry& registry, const JobSettings& settings, Words line)
    : watchdog_(settings.timeout, launched().value_or(Launched{}).rank, Watchdog::Signals::handled,
                time_to_start(settings)),
      line_(std::move(line)),
      own_terminal_(settings.rendezvous && !launched()) {
  if (self_launched()) ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  watchdog_.on_error([](ExitCode code, const std::string& why) {
    // A launcher stops this rank when another has failed. That rank has the real cause, and on
    // another host it may have been unable to note it.
    if (code != ExitCode::interrupted || self_launched()) note_error(why);
  });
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
    const int ranks = numbered ? *told->ranks : settings.ranks;
    Words listeners_line;
    // A rank that a launcher has numbered has its own arguments, and ignores the listener's.
    control_ = settings.listens
                   ? listen_for_ranks(*settings.rendezvous, ranks, line_)
                   : connect_to_listener(*settings.rendezvous, numbered ? listeners_line : line_);
    expect_ranks(settings, control_->size());
    return;
  }
  const std::optional<Launcher>& launcher = registry.launcher();
  const bool programs_own = launcher && launcher->started();
  if (!programs_own && told && told->ranks && !(launcher && uses(settings, *launcher)))
    expect_ranks(settings, *told->ranks);
  if (!programs_own) take_devices(settings);
  if (launcher && launcher->ask_for_threads && settings.thread_level)
    launcher->ask_for_threads(*settings.thread_level);
  if (settings.chooses_algorithms) open_algorithms(settings);
  control_ = launcher ? launcher->join() : std::make_unique<SoloControl>();
  if (programs_own || !told || control_->size() > 1) return;
  const bool one_is_meant =
      told->ranks ? told->ranks == 1 : settings.ranks_are_asked && settings.ranks == 1;
  if (told->rank > 0 || !one_is_meant) watchdog_.end(ExitCode::usage, why_alone(*told));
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
