// From a command line to ranks that agree on what to do.

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/command.hpp>
#include <wirelap/job/together.hpp>

#include "launch.hpp"
#include "measure/planner.hpp"
#include "run_request.hpp"

namespace wirelap::cli {
namespace {

/// A rank that has bad arguments joins all the same, so that the job reports them once and ends
/// cleanly. Only ranks that are started one by one can afford to refuse alone.
JobSettings settings_to_join(const Words& line, const MakeRequest& make, bool started) {
  try {
    return make(line).job;
  } catch (const UsageError&) {
    if (!launched() && !started) throw;
    return JobSettings::from({});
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
  if (!is_a_rank(registry, line)) return launch(registry, make(line).job.ranks.value_or(2), line);
  const bool started = registry.launcher() && registry.launcher()->started();
  Membership member(registry, settings_to_join(line, make, started), line);
  return member.work_and_leave([&] {
    member.job().set_activity("checking the arguments");
    const Fields build = build_facts();
    require_same(member.job(), text_of(build, "version") + " " + text_of(build, "commit"),
                 "version", "install the same wirelap on every host");
    std::optional<RunRequest> made;
    together(member.job(), [&] {
      made = make(member.line());
      const int size = member.job().size();
      if (made->job.ranks.value_or(size) == size) return;
      throw UsageError(
          fmt::format("-n asks for {} ranks, and the launcher started {}; leave it out",
                      made->job.ranks.value_or(0), size));
    });
    const RunRequest& request = made.value();
    member.watchdog().set_timeout(request.job.timeout);
    member.bind(request.job.cpus);
    member.job().set_activity("agreeing on the plan");
    return work(member, request);
  });
}

AgreedPlan agree_on_plan(Job& job, const Registry& registry, const RunRequest& request,
                         const Placement* placement) {
  const Placement& where = placement != nullptr ? *placement : job.placement();
  constexpr const char* remedy = "give every rank the same arguments";
  require_same(job, std::to_string(request.backends.size()), "number of back ends", remedy);
  AgreedPlan agreed{choose_backends(job, request.backends, request.options, where), {}};
  together(job, [&] {
    agreed.plan = make_plan(registry, request.tests, request.options, where, agreed.backends);
    if (request.adjust) std::ranges::for_each(agreed.plan, request.adjust);
  });
  require_same(job, fingerprint(agreed.plan) + (request.options.has("dry-run") ? " dry" : ""),
               "plan", remedy);
  if (agreed.plan.empty() && !request.tests.empty()) {
    throw UsageError("these options leave no case; --sizes must hold whole elements or partitions");
  }
  return agreed;
}

}  // namespace wirelap::cli

int wirelap::run_on_backends(const Registry& registry, int argc, char** argv, Needs needs,
                             const std::function<void(Backend&)>& body) {
  using namespace cli;
  return exit_code_after([&] {
    const Words line(argv, argv + argc);
    const Syntax all = run_syntax(registry);
    Syntax syntax{line.front(), "Runs on each back end.", {}, {all.groups[0], all.groups[1]}};
    std::erase_if(syntax.groups[0].options,
                  [](const Option& o) { return o.name != "backend" && o.name != "domain"; });
    if (helped(syntax, {line.begin() + 1, line.end()})) return ExitCode::ok;
    const auto make = [&](const Words& words) {
      RunRequest request(registry, parse(syntax, {words.begin() + 1, words.end()}));
      request.tests.clear();
      return request;
    };
    return as_ranks(registry, line, make, [&](Membership& member, const RunRequest& request) {
      const std::vector<BackendChoice> choices =
          agree_on_plan(member.job(), registry, request).backends;
      OpenBackends open(member.job(), choices);
      try {
        for (const BackendChoice& choice : choices) {
          open.open({choice.name}, needs);
          member.job().set_activity("the program's own work on " + choice.name);
          body(open.at(choice.name));
        }
        open.close();
      } catch (const std::exception& error) {
        member.watchdog().end(exit_code_of(error), error.what());
      }
      return ExitCode::ok;
    });
  });
}
