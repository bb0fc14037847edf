#include <fmt/format.h>

#include <algorithm>
#include <wirelap/job/together.hpp>

#include "forecast.hpp"
#include "job/host.hpp"
#include "job/placement.hpp"
#include "job/solo_control.hpp"
#include "launch.hpp"
#include "measure/planner.hpp"
#include "measure/runner.hpp"
#include "recorder.hpp"
#include "results/sections.hpp"
#include "run_request.hpp"

namespace wirelap::cli {
namespace {

std::vector<Group> plan_of(const Registry& registry, const RunRequest& request,
                           const Placement& placement, std::span<const BackendChoice> backends) {
  std::vector<Group> plan = make_plan(registry, request.tests, request.options, placement, backends);
  if (plan.empty()) {
    throw UsageError("these options leave no case; a reduction needs --sizes of whole elements");
  }
  return plan;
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

/// Says what went wrong, since the table may be silenced or in a file.
ExitCode verdict(const std::vector<Row>& rows, bool strict) {
  const auto first = [&](Status status) { return std::ranges::find(rows, status, &Row::status); };
  const auto report = [&](Status status, const std::string& what) {
    complain(fmt::format("{}; the first is {}: {}", what, first(status)->key.text(), first(status)->reason));
    return ExitCode::failed;
  };
  const auto share = [&](Status status) {
    return fmt::format("{} of {} cases", std::ranges::count(rows, status, &Row::status), rows.size());
  };
  if (first(Status::failed) != rows.end()) return report(Status::failed, share(Status::failed) + " failed");
  if (first(Status::ok) == rows.end()) return report(Status::skipped, "no case could run");
  if (strict && first(Status::skipped) != rows.end()) {
    return report(Status::skipped, share(Status::skipped) + " were skipped, under --strict");
  }
  return ExitCode::ok;
}

ExitCode measure(const Registry& registry, const RunRequest& request, const Words& line,
                 Membership& member, std::vector<BackendChoice> backends,
                 const std::vector<Group>& plan) {
  Job& job = member.job();
  const bool leads = job.rank() == 0;
  Context context = make_context(job, line, request.options.get("label", "", [](auto text) {
    return std::string(text);
  }));
  for (const BackendFamily& family : registry.families()) context.libraries[family.name] = family.version();
  ProgressBar bar(plan, leads && on_terminal());
  Recorder recorder(registry, std::move(context), leads ? request.outputs : Words{},
                    [&](const Results& results) {
                      request.show(results);
                      if (!request.options.has("quiet")) return;
                      for (const std::string& text : warnings_of(results)) complain("warning: " + text);
                    });
  Runner runner(job, registry, std::move(backends));
  runner.sampler().narrate = [&](const std::string& text) {
    bar.clear();
    std::fputs((text + "\n").c_str(), stderr);
  };
  member.watchdog().set_last_words([&] {
    bar.clear();
    recorder.finish(false);
  });
  bool saved = true;
  try {
    for (const Group& group : plan) {
      recorder.save_now_and_then();
      bar.starting(group);
      std::vector<Row> rows = runner.measure(group);
      if (!leads) continue;
      recorder.describe(runner.backends().descriptions());
      recorder.add(std::move(rows));
    }
    runner.close();
    bar.clear();
    member.watchdog().excuse([&] {
 recorder.conclude();
 saved = recorder.finish(true); });
    member.watchdog().set_last_words({});
  } catch (const std::exception& error) {
    const std::optional<Row> blamed = runner.blame(error.what());
    if (blamed && leads) recorder.add({*blamed});
    member.watchdog().end(exit_code_of(error), fmt::format("rank {}, in {}: {}", job.rank(),
                                                           job.activity(), error.what()));
  }
  const ExitCode code = leads ? verdict(recorder.rows(), request.options.has("strict")) : ExitCode::ok;
  return saved ? code : ExitCode::failed;
}

ExitCode take_part(const Registry& registry, const Words& line,
                   const std::function<RunRequest()>& make) {
  // Even with bad arguments a rank joins, so that the job can report them once and end cleanly.
  JobSettings settings;
  try {
    settings = make().job;
  } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch): it is thrown again below.
  }
  Membership member(registry, settings);
  return member.work_and_leave([&] {
    Job& job = member.job();
    job.set_activity("checking the arguments");
    const Fields build = build_facts();
    require_same(job, text_of(build, "version") + " " + text_of(build, "commit"), "version",
                 "install the same wirelap on every host");
    std::optional<RunRequest> made;
    together(job, [&] { made = make(); });
    const RunRequest& request = made.value();
    together(job, [&] {
      if (request.ranks.value_or(job.size()) != job.size()) {
        throw UsageError(fmt::format("-n asks for {} ranks, and the launcher started {}; leave it out",
                                     *request.ranks, job.size()));
      }
      if (job.rank() == 0) check_outputs(request.outputs);
    });
    require_same(job, std::to_string(request.backends.size()), "number of back ends",
                 "give every rank the same arguments");
    std::vector<BackendChoice> backends =
        choose_backends(job, request.backends, request.options, job.placement());
    std::vector<Group> plan;
    together(job, [&] { plan = plan_of(registry, request, job.placement(), backends); });
    const bool dry = request.options.has("dry-run");
    require_same(job, fingerprint(plan) + (dry ? " dry" : ""), "plan", "give every rank the same arguments");
    if (!dry) return measure(registry, request, line, member, std::move(backends), plan);
    if (job.rank() == 0) print(describe_plan(plan, job.placement()));
    return ExitCode::ok;
  });
}

}  // namespace

ExitCode carry_out(const Registry& registry, const Words& line,
                   const std::function<RunRequest()>& make) {
  if (launched()) return take_part(registry, line, make);

  // The whole plan is made here first, so that bad input starts no rank.
  const RunRequest request = make();
  const int ranks = request.ranks.value_or(2);
  const Place here = this_place();
  const Placement placement = assess(std::vector(static_cast<std::size_t>(ranks), here));
  SoloControl alone;
  Job job(alone, here, {});
  const auto backends = choose_backends(job, request.backends, request.options, placement);
  const std::vector<Group> plan = plan_of(registry, request, placement, backends);
  check_outputs(request.outputs);
  if (!request.options.has("dry-run")) return launch(registry, ranks, line);
  print(describe_plan(plan, placement));
  return ExitCode::ok;
}

}  // namespace wirelap::cli
