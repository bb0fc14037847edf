// From a command line to ranks that agree on what to do.

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/command.hpp>
#include <wirelap/job/together.hpp>
#include <wirelap/results/facts.hpp>
#include <wirelap/session.hpp>

#include "command/job_options.hpp"
#include "command/recorder.hpp"
#include "command/run_options.hpp"
#include "command/run_request.hpp"
#include "launch/launch.hpp"
#include "launch/signals.hpp"
#include "measure/context.hpp"
#include "plan/planner.hpp"
#include "plan/selection.hpp"

namespace wirelap::cli {
namespace {

/// A rank whose arguments were refused joins all the same, with the default settings.
JobSettings settings_to_join(const Registry& registry, const Parsed<RunRequest>& request) {
  JobSettings settings = request.ok() ? request.get().job : job_settings({});
  if (request.ok()) {
    settings.run_settings = request.get().spec.settings;
  } else {
    settings.meet_through_slurm(registry);
  }
  return settings;
}

}  // namespace

ExitCode as_ranks(const Registry& registry, const Words& line, const Parsed<RunRequest>& request,
                  const RankWork& work) {
  // Outside a job no other rank waits for this process, so `get` may refuse at once.
  if (!is_in_a_job(registry) && !request.get().job.rendezvous) {
    const ExitCode code = launch(registry, request.get().job.ranks, line);
    if (code != ExitCode::ok) tell_of_kept_files(request.get().outputs);
    return code;
  }
  RankProcess process(registry, settings_to_join(registry, request), line);
  return process.work_and_leave([&] {
    process.job().set_activity("checking the arguments");
    const Fields build = build_facts();
    require_same(process.job(),
                 facts::run::version.text(build) + " " + facts::run::commit.text(build), "version",
                 "install the same wirelap on every host");
    std::optional<RunRequest> made;
    together(process.job(), [&] {
      const RunRequest& own = request.get();
      made = own.follow_listener ? own.follow_listener(process.line()) : own;
      const int size = process.job().size();
      if (!made->job.ranks_are_asked || made->job.ranks == size) return;
      throw UsageError(
          fmt::format("-n asks for {} ranks, and the launcher started {}; ask the launcher for "
                      "them, and leave out -n",
                      made->job.ranks, size));
    });
    const RunRequest& agreed = made.value();
    process.watchdog().set_timeout(agreed.job.timeout);
    process.bind(agreed.job.cpus);
    process.job().set_activity("agreeing on the plan");
    return work(process, agreed);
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
    const Parsed<RunRequest> parsed([&] {
      RunRequest own = make(line);
      if (own.arguments.has(options::connect)) own.follow_listener = make;
      return own;
    });
    return as_ranks(registry, line, parsed, [&](RankProcess& process, const RunRequest& request) {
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
