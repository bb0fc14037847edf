// From a command line to ranks that agree on what to do.

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/command.hpp>
#include <wirelap/job/together.hpp>
#include <wirelap/results/facts.hpp>
#include <wirelap/session.hpp>

#include "command/job_options.hpp"
#include "command/run_options.hpp"
#include "command/run_request.hpp"
#include "launch/launch.hpp"
#include "measure/context.hpp"
#include "plan/planner.hpp"
#include "plan/selection.hpp"

namespace wirelap::cli {
namespace {

/// A rank that has bad arguments joins all the same, so that the job reports them once and ends
/// cleanly. Only ranks that are started one by one can afford to refuse alone.
JobSettings settings_to_join(const Registry& registry, const Words& line, const MakeRequest& make,
                             bool started) {
  try {
    RunRequest request = make(line);
    request.job.run_settings = request.spec.settings;
    return request.job;
  } catch (const UsageError&) {
    if (!launched() && !started) throw;
    JobSettings settings = job_settings({});
    settings.meet_through_slurm(registry);
    return settings;
  }
}

}  // namespace

bool is_a_rank(const Registry& registry, const Words& line) {
  const auto meets = [](const std::string& word) {
    const std::string name = word.substr(0, word.find('='));
    return name == "--listen" || name == "--connect";
  };
  return launched() || (registry.launcher() && registry.launcher()->started()) ||
         std::ranges::any_of(line, meets);
}

ExitCode as_ranks(const Registry& registry, const Words& line, const MakeRequest& make,
                  const RankWork& work) {
  if (!is_a_rank(registry, line)) return launch(registry, make(line).job.ranks_to_start(), line);
  const bool started = registry.launcher() && registry.launcher()->started();
  RankProcess process(registry, settings_to_join(registry, line, make, started), line);
  return process.work_and_leave([&] {
    process.job().set_activity("checking the arguments");
    const Fields build = build_facts();
    require_same(process.job(),
                 facts::run::version.text(build) + " " + facts::run::commit.text(build), "version",
                 "install the same wirelap on every host");
    std::optional<RunRequest> made;
    together(process.job(), [&] {
      made = make(process.line());
      const int size = process.job().size();
      if (made->job.ranks.value_or(size) == size) return;
      throw UsageError(
          fmt::format("-n asks for {} ranks, and the launcher started {}; ask the launcher for "
                      "them, and leave out -n",
                      made->job.ranks.value_or(0), size));
    });
    const RunRequest& request = made.value();
    process.watchdog().set_timeout(request.job.timeout);
    process.bind(request.job.cpus);
    process.job().set_activity("agreeing on the plan");
    return work(process, request);
  });
}

}  // namespace wirelap::cli

int wirelap::run_on_backends(const Registry& registry, int argc, char** argv, Needs needs,
                             const std::function<void(Backend&)>& body) {
  using namespace cli;
  return exit_code_after([&] {
    const Words line(argv, argv + argc);
    std::vector<AnyAxis> backends = backend_options(registry);
    backends.insert(backends.begin(), axes::backend);
    const Syntax syntax{line.front(),
                        "Runs on each back end.",
                        {},
                        {{"What to measure", backends}, {"The job", job_options()}}};
    if (print_help_if_asked(syntax, {line.begin() + 1, line.end()})) return ExitCode::ok;
    const auto make = [&](const Words& words) {
      const Arguments arguments = parse(syntax, {words.begin() + 1, words.end()});
      return RunRequest(registry, make_spec(registry, {}, arguments.given), arguments);
    };
    return as_ranks(registry, line, make, [&](RankProcess& process, const RunRequest& request) {
      Job& job = process.job();
      Plan plan{request.spec,
                choose_backends(job, registry, request.spec.settings, job.placement())};
      plan.unused_options = unused_options(registry, plan);
      warn_of_ignored_options(job, request, plan);
      Session session(registry, job);
      try {
        for (const BackendChoice& choice : plan.backends) {
          Backend& backend = session.open(choice, needs);
          job.set_activity("the program's own work on " + choice.name);
          body(backend);
        }
        session.close();
      } catch (const std::exception& error) {
        process.watchdog().end(exit_code_of(error), error.what());
      }
      return ExitCode::ok;
    });
  });
}
