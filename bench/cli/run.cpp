#include <fmt/format.h>

#include <algorithm>
#include <set>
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

/// Says what went wrong, since the table may be silenced or in a file.
ExitCode verdict(const std::vector<Row>& rows, bool strict) {
  const auto first = [&](Status status) { return std::ranges::find(rows, status, &Row::status); };
  const auto report = [&](Status status, const std::string& what) {
    complain(fmt::format("{}; the first is {}: {}", what, first(status)->key.text(),
                         first(status)->reason));
    return ExitCode::failed;
  };
  const auto share = [&](Status status) {
    return fmt::format("{} of {} cases", std::ranges::count(rows, status, &Row::status),
                       rows.size());
  };
  if (first(Status::failed) != rows.end())
    return report(Status::failed, share(Status::failed) + " failed");
  if (first(Status::ok) == rows.end()) return report(Status::skipped, "no case could run");
  if (strict && first(Status::skipped) != rows.end()) {
    return report(Status::skipped, share(Status::skipped) + " were skipped, under --strict");
  }
  return ExitCode::ok;
}

ExitCode measure(const Registry& registry, const RunRequest& request, Membership& member,
                 const std::vector<BackendChoice>& backends, const std::vector<Group>& plan) {
  Job& job = member.job();
  const bool leads = job.rank() == 0;
  Context context =
      make_context(job, member.line(),
                   request.options.get("label", "", [](auto text) { return std::string(text); }));
  for (const BackendFamily& family : registry.families())
    context.libraries[family.name] = family.version();
  // Each once: now what is known already, and the rest with the results.
  std::set<std::string> warned;
  const auto warn = [&](const Words& warnings) {
    for (const std::string& text : warnings) {
      if (leads && warned.insert(text).second) complain("warning: " + text);
    }
  };
  warn(job.placement().warnings);
  warn(build_warnings());
  for (const BackendChoice& choice : backends) warn(choice.warnings);
  ProgressBar bar(plan, leads && on_terminal());
  Recorder recorder(registry, std::move(context), leads ? request.outputs : Words{},
                    [&](const Results& results) {
                      if (!request.show(results) || !on_terminal()) warn(warnings_of(results));
                    });
  Runner runner(job, registry, backends);
  runner.sampler().narrate = [&](const std::string& text) {
    bar.clear();
    std::fputs((text + "\n").c_str(), stderr);
  };
  member.watchdog().set_last_words([&] {
    bar.clear();
    recorder.finish(false);
  });
  const auto work_through = [&](const std::vector<Group>& groups) {
    for (const Group& group : groups) {
      recorder.save_now_and_then();
      bar.starting(group);
      std::vector<Row> rows = runner.measure(group);
      if (!leads) continue;
      recorder.describe(runner.backends().descriptions());
      recorder.add(std::move(rows));
    }
  };
  bool saved = true;
  try {
    work_through(plan);
    work_through(
        follow_up_plan(job, registry, request.tests, request.options, backends, recorder.rows()));
    runner.close();
    bar.clear();
    member.watchdog().excuse([&] {
      recorder.conclude();
      saved = recorder.finish(true);
    });
    member.watchdog().set_last_words({});
  } catch (const std::exception& error) {
    const std::optional<Row> blamed = runner.blame(error.what());
    if (blamed && leads) recorder.add({*blamed});
    member.watchdog().end(exit_code_of(error), fmt::format("rank {}, in {}: {}", job.rank(),
                                                           job.activity(), error.what()));
  }
  const ExitCode code = leads ? verdict(recorder.rows(), request.strict) : ExitCode::ok;
  return saved ? code : ExitCode::failed;
}

ExitCode take_part(const Registry& registry, Membership& member, const RunRequest& request) {
  Job& job = member.job();
  together(job, [&] {
    if (job.rank() == 0) check_outputs(request.outputs);
  });
  const AgreedPlan agreed = agree_on_plan(job, registry, request);
  if (!request.options.has("dry-run"))
    return measure(registry, request, member, agreed.backends, agreed.plan);
  if (job.rank() == 0) print(describe_plan(agreed.plan, job.placement()));
  return ExitCode::ok;
}

}  // namespace

bool rehearse(const Registry& registry, const RunRequest& request) {
  const Place here = this_place();
  const Placement placement =
      assess(std::vector(static_cast<std::size_t>(request.job.ranks.value_or(2)), here));
  SoloControl alone;
  Job job(alone, here, {});
  const AgreedPlan agreed = agree_on_plan(job, registry, request, &placement);
  check_outputs(request.outputs);
  if (!request.options.has("dry-run")) return true;
  print(describe_plan(agreed.plan, placement));
  return false;
}

ExitCode carry_out(const Registry& registry, const Words& line, const MakeRequest& make) {
  if (!launched()) {
    const RunRequest request = make(line);
    if (!request.options.has("connect") && !rehearse(registry, request)) return ExitCode::ok;
  }
  return as_ranks(registry, line, make, [&](Membership& member, const RunRequest& request) {
    return take_part(registry, member, request);
  });
}

}  // namespace wirelap::cli
