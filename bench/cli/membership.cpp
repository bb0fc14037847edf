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
  return {options.get("timeout", "60s", parse_duration),
          options.get("cpus", chosen_cpus().value_or(""), parse_cpus)};
}

Membership::Membership(const Registry& registry, const JobSettings& settings)
    : watchdog_(settings.timeout, launched().value_or(Launched{}).rank) {
  if (self_launched()) ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  try {
    const std::optional<Launcher>& launcher = registry.launcher();
    control_ = launcher ? launcher->join() : std::make_unique<SoloControl>();
    const Launched told = launched().value_or(Launched{});
    if (control_->size() == 1 && told.ranks.value_or(told.rank + 1) > 1) {
      // Each process is alone, so only the launcher's numbering can pick one to speak.
      watchdog_.end(ExitCode::usage,
                    told.rank != 0 ? ""
                                   : "the launcher started several processes, but each is a job of one "
                                     "rank; use the launcher of the MPI that wirelap was built with, "
                                     "which `wirelap info` names");
    }
    bind(settings.cpus);
    job_ = std::make_unique<Job>(*control_, this_place(), measure_clock());
    watchdog_.watch(job_.get());
  } catch (const std::exception& error) {
    watchdog_.end(exit_code_of(error), error.what());
  }
}

void Membership::bind(const std::vector<int>& cpus) {
  const Place place = this_place();
  Job unbound(*control_, place, {});
  const std::vector<int>& hosts = unbound.placement().host_of;
  const auto own = hosts.begin() + unbound.rank();
  const auto before = static_cast<std::size_t>(std::count(hosts.begin(), own, *own));
  bool overruled = false;
  try {
    together(unbound, [&] {
      if (cpus.empty()) return;
      const int cpu = cpus[before % cpus.size()];
      if (place.cores.size() > 1 || self_launched()) {
        bind_to_cpu(cpu);
      } else {
        overruled = std::ranges::count(place.cpus, cpu) == 0;
      }
    });
  } catch (const UsageError& error) {
    refusal_ = error;
  }
  if (unbound.any(overruled) && unbound.rank() == 0) {
    complain("warning: the launcher has bound the ranks already, so --cpus is not applied; pass it "
             "--bind-to none");
  }
}

ExitCode Membership::work_and_leave(const std::function<ExitCode()>& work) {
  ExitCode code = ExitCode::ok;
  try {
    try {
      if (refusal_) throw UsageError(*refusal_);
      code = work();
    } catch (const UsageError& error) {
      if (job_->rank() == 0) complain(error.what());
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
