#include "launch/rank_process.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <wirelap/job/together.hpp>
#include <wirelap/text/units.hpp>

#include "job/host.hpp"
#include "job/solo_control.hpp"
#include "launch/launch.hpp"
#include "text/words.hpp"

namespace wirelap::cli {

options::CpuList options::CpuList::parse(std::string_view text) {
  CpuList list;
  for (const std::string& word : text.empty() ? Words{} : split(text, ','))
    list.numbers.push_back(static_cast<int>(parse_count(word, 0, 1'000'000)));
  return list;
}

Value options::CpuList::stored() const { return fmt::format("{}", fmt::join(numbers, ",")); }

std::vector<AnyAxis> job_options() {
  return {options::ranks, options::listen, options::connect, options::cpus, axes::timeout};
}

JobSettings JobSettings::from(const Arguments& arguments) {
  const options::CpuList launchers = options::CpuList::parse(chosen_cpus().value_or(""));
  JobSettings settings{arguments.value(axes::timeout),
                       arguments.find(options::cpus).value_or(launchers).numbers};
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
  if (const std::optional<std::string> address = chosen_rendezvous()) {
    const Launched told = launched().value_or(Launched{});
    settings.rendezvous = meet_at(*address);
    settings.rendezvous->timeout += std::chrono::seconds(15);
    settings.listens = told.rank == 0;
    settings.ranks = told.ranks;
  }
  return settings;
}

int JobSettings::ranks_to_start() const {
  return ranks.value_or(static_cast<int>(Settings().value(options::ranks)));
}

RankProcess::RankProcess(const Registry& registry, const JobSettings& settings, Words line)
    : watchdog_(settings.timeout, launched().value_or(Launched{}).rank),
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
  if (settings.rendezvous) {
    control_ = settings.listens
                   ? listen_for_ranks(*settings.rendezvous, settings.ranks_to_start(), line_)
                   : connect_to_listener(*settings.rendezvous, line_);
    return;
  }
  const std::optional<Launcher>& launcher = registry.launcher();
  const bool programs_own = launcher && launcher->started();
  control_ = launcher ? launcher->join() : std::make_unique<SoloControl>();
  const Launched told = launched().value_or(Launched{});
  if (programs_own || control_->size() > 1 || told.ranks.value_or(told.rank + 1) == 1) return;
  // Each process is alone, so only the launcher's numbering can pick one to report it.
  watchdog_.end(ExitCode::usage,
                told.rank != 0
                    ? ""
                    : "the launcher started several processes, but each is a job of one rank; use "
                      "the launcher that `wirelap info` names, or --listen and --connect");
}

void RankProcess::start_job() {
  watchdog_.watch(nullptr);
  job_.reset();
  job_ = std::make_unique<Job>(*control_, this_place(), measure_clock());
  watchdog_.watch(job_.get());
}

void RankProcess::bind(const std::vector<int>& cpus) {
  const Place place = this_place();
  const std::vector<int>& hosts = job_->placement().host_of;
  const auto own = hosts.begin() + job_->rank();
  const auto before = static_cast<std::size_t>(std::count(hosts.begin(), own, *own));
  bool overruled = false;
  together(*job_, [&] {
    if (cpus.empty()) return;
    const int cpu = cpus[before % cpus.size()];
    if (place.cores.size() > 1 || self_launched()) {
      bind_to_cpu(cpu);
    } else {
      overruled = std::ranges::count(place.cpus, cpu) == 0;
    }
  });
  if (job_->any(overruled) && job_->rank() == 0) {
    print_error(
        "warning: the launcher has bound the ranks already, so --cpus is not applied; pass it "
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
