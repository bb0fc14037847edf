#include "membership.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <wirelap/job/together.hpp>
#include <wirelap/text/units.hpp>

#include "job/host.hpp"
#include "job/solo_control.hpp"
#include "launch.hpp"
#include "text/words.hpp"

namespace wirelap::cli {
namespace {

std::vector<int> parse_cpus(std::string_view text) {
  std::vector<int> cpus;
  for (const std::string& word : text.empty() ? Words{} : split(text, ',')) {
    cpus.push_back(static_cast<int>(parse_count(word, 0, 1'000'000)));
  }
  return cpus;
}

}  // namespace

JobSettings JobSettings::from(const Options& options) {
  JobSettings settings{options.get("timeout", "60s", parse_duration),
                       options.get("cpus", chosen_cpus().value_or(""), parse_cpus),
                       options.get_if_given("ranks", [](auto text) {
                         return static_cast<int>(parse_count(text, 1, 1'000'000));
                       })};
  const auto meeting_at = [&](std::string_view address) {
    return Meeting::at(address, environment("WIRELAP_TOKEN").value_or(""), settings.timeout);
  };
  if (options.has("listen") && options.has("connect"))
    throw UsageError("give --listen or --connect, not both");
  settings.listens = options.has("listen");
  settings.meeting = options.get_if_given(settings.listens ? "listen" : "connect", meeting_at);
  if (const std::optional<std::string> address = chosen_meeting()) {
    const Launched told = launched().value_or(Launched{});
    settings.meeting = meeting_at(*address);
    settings.meeting->patience += std::chrono::seconds(15);
    settings.listens = told.rank == 0;
    settings.ranks = told.ranks;
  }
  return settings;
}

Membership::Membership(const Registry& registry, const JobSettings& settings, Words line)
    : watchdog_(settings.timeout, launched().value_or(Launched{}).rank),
      line_(std::move(line)),
      own_terminal_(settings.meeting && !launched()) {
  if (self_launched()) ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  try {
    join(registry, settings);
    start_job();
  } catch (const std::exception& error) {
    watchdog_.end(exit_code_of(error), error.what());
  }
}

void Membership::join(const Registry& registry, const JobSettings& settings) {
  if (settings.meeting) {
    control_ = settings.listens
                   ? listen_for_ranks(*settings.meeting, settings.ranks.value_or(2), line_)
                   : connect_to_listener(*settings.meeting, line_);
    return;
  }
  const std::optional<Launcher>& launcher = registry.launcher();
  const bool programs_own = launcher && launcher->started();
  control_ = launcher ? launcher->join() : std::make_unique<SoloControl>();
  const Launched told = launched().value_or(Launched{});
  if (programs_own || control_->size() > 1 || told.ranks.value_or(told.rank + 1) == 1) return;
  // Each process is alone, so only the launcher's numbering can pick one to speak.
  watchdog_.end(ExitCode::usage,
                told.rank != 0
                    ? ""
                    : "the launcher started several processes, but each is a job of one rank; use "
                      "the launcher that `wirelap info` names, or --listen and --connect");
}

void Membership::start_job() {
  watchdog_.watch(nullptr);
  job_.reset();
  job_ = std::make_unique<Job>(*control_, this_place(), measure_clock());
  watchdog_.watch(job_.get());
}

void Membership::bind(const std::vector<int>& cpus) {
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
    complain(
        "warning: the launcher has bound the ranks already, so --cpus is not applied; pass it "
        "--bind-to none");
  }
  start_job();
}

ExitCode Membership::work_and_leave(const std::function<ExitCode()>& work) {
  ExitCode code = ExitCode::ok;
  try {
    try {
      code = work();
    } catch (const UsageError& error) {
      if (job_->rank() == 0 || own_terminal_) complain(error.what());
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

void require_same(Job& job, const std::string& own, const char* what, const char* remedy) {
  std::string first = own;
  job.broadcast(first);
  together(job, [&] {
    if (own == first) return;
    throw UsageError(fmt::format("rank {} has another {} than rank 0 ({}, not {}); {}", job.rank(),
                                 what, own, first, remedy));
  });
}

}  // namespace wirelap::cli
