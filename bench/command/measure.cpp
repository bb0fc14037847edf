// A run's session, with a progress bar, warnings and output files around it.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <thread>
#include <wirelap/job/together.hpp>
#include <wirelap/session.hpp>

#include "command/forecast.hpp"
#include "command/recorder.hpp"
#include "command/run_options.hpp"
#include "command/run_request.hpp"
#include "command/screening.hpp"
#include "command/tuning.hpp"
#include "job/host.hpp"
#include "job/local_work.hpp"
#include "job/placement.hpp"
#include "job/solo_control.hpp"
#include "launch/launch.hpp"
#include "measure/context.hpp"
#include "measure/counter_watch.hpp"
#include "plan/case_count.hpp"
#include "plan/planner.hpp"
#include "reports/formats.hpp"
#include "verdicts/warnings.hpp"

namespace wirelap::cli {
namespace {

/// Returns the run's exit code, and prints what went wrong, since the table may be silenced or in a
/// file.
ExitCode exit_code_for(const Results& results, const RunRequest& request) {
  const std::vector<Row>& rows = results.rows;
  const auto first = [&](Status status) { return std::ranges::find(rows, status, &Row::status); };
  const auto report = [&](Status status, const std::string& what) {
    print_error(fmt::format("{}; the first is {}: {}", what, first(status)->key.text(),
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
  // Rows in host memory, such as a barrier's, do not make up for device memory that was asked for.
  const std::vector<MemoryKinds> asked = request.spec.settings.values(axes::memory_kinds);
  const auto is_on_device = [](const Row& row) {
    return row.key.params.contains(axes::memory_kinds.name);
  };
  const auto on_device = std::ranges::find_if(rows, is_on_device);
  if (on_device != rows.end() && std::ranges::none_of(rows, [&](const Row& row) {
        return is_on_device(row) && row.status == Status::ok;
      })) {
    const std::string text = fmt::format("no case could run in device memory; the first is {}: {}",
                                         on_device->key.text(), on_device->reason);
    if (std::ranges::all_of(asked, &MemoryKinds::has_device)) {
      print_error(text);
      return ExitCode::failed;
    }
    print_warning(text);
  }
  if (request.strict && first(Status::skipped) != rows.end()) {
    const bool was_asked = request.arguments.has(options::strict);
    return report(Status::skipped,
                  share(Status::skipped) + " were skipped" + (was_asked ? ", under --strict" : ""));
  }
  const std::string risen = counter_warning(results.context);
  if (risen.empty() || !request.arguments.value(options::check_counters)) return ExitCode::ok;
  print_error(risen);
  return ExitCode::failed;
}

/// Shows progress and saves the rows on rank 0, and ends the process on an error on any rank.
class RunObserver final : public Observer {
 public:
  RunObserver(const Registry& registry, RankProcess& process, const RunRequest& request,
              const Plan& plan)
      : process_(process),
        leads_(process.job().rank() == 0),
        request_(request),
        bar_(plan.groups, leads_ && on_terminal()),
        recorder_(registry, leads_ ? request.outputs : Words{},
                  [this](const Results& results) { show(results); }) {
    if (leads_ && request.make_listing)
      printer_.emplace(request.make_listing(plan, process.job().placement()));
    if (leads_) process.watchdog().on_tick([this] { recorder_.show_life(); });
    // The warnings that are known already are printed now, and the rest with the results.
    warn(process.job().placement().warnings);
    warn(build_warnings());
    for (const BackendChoice& choice : plan.backends) warn(choice.warnings);
  }
  RunObserver(const RunObserver&) = delete;
  RunObserver& operator=(const RunObserver&) = delete;
  ~RunObserver() override {
    process_.watchdog().on_abort({});
    process_.watchdog().on_tick({});
  }

  void on_context(const Context& context) override {
    recorder_.set_context(context);
    process_.watchdog().on_abort([this] {
      bar_.clear();
      recorder_.finish();
    });
  }
  void on_visit(const Group& group, std::size_t pass, std::size_t passes) override {
    recorder_.save_now_and_then();
    start_of_visit_ = monotonic_now();
    bar_.starting(group, pass, passes);
  }
  void on_draft(std::span<const Row> rows) override {
    if (leads_) recorder_.add(as_saved({rows.begin(), rows.end()}));
  }
  void on_rows(std::span<const Row> rows) override {
    on_draft(rows);
    if (printer_) {
      bar_.clear();
      printer_->add(rows);
    }
    if (request_.pauses && rows.front().status == Status::ok) pause();
  }
  void on_interval(const std::string& line) override {
    bar_.clear();
    std::fputs((line + "\n").c_str(), stderr);
  }
  void on_abort(const std::exception& error) override {
    const Job& job = process_.job();
    process_.watchdog().end(exit_code_of(error),
                            fmt::format("{}, in {}: {}", job.placement().name_of(job.rank()),
                                        job.activity(), error.what()));
  }

  /// Saves and shows the results. Returns false if a file could not be written.
  bool finish(Results& results) {
    bar_.clear();
    results.rows = as_saved(std::move(results.rows));
    bool saved = true;
    if (leads_) work_locally(process_.job(), [&] { saved = recorder_.finish(&results); });
    return saved;
  }

 private:
  [[nodiscard]] std::vector<Row> as_saved(std::vector<Row> rows) const {
    for (Row& row : rows) {
      if (printer_) printer_->restate(row);
    }
    return rows;
  }

  void show(const Results& results) {
    if (printer_) {
      printer_->finish(results);
    } else if (results.rows.empty() || (request_.show(results) && on_terminal())) {
      return;
    }
    std::vector<Warning> warnings = warnings_of(results);
    // OSU and IMB have a line for 0 bytes as a matter of course.
    std::erase_if(warnings, [&](const Warning& own) {
      return printer_ && own.code == WarningCode::may_send_nothing;
    });
    warn(texts_of(warnings));
  }

  /// Rests for a tenth of the last visit's time, and at least a tenth of a second, as IMB does.
  void pause() {
    const Duration visit =
        std::max<Duration>(monotonic_now() - start_of_visit_, std::chrono::seconds(1));
    work_locally(process_.job(), [=] { std::this_thread::sleep_for(visit / 10); });
  }

  /// Prints each warning that has not been printed yet.
  void warn(const Words& texts) {
    for (const std::string& text : texts) {
      if (leads_ && warned_.insert(text).second) print_warning(text);
    }
  }

  RankProcess& process_;
  bool leads_;
  const RunRequest& request_;
  Duration start_of_visit_{};
  std::optional<ListingPrinter> printer_;  ///< On rank 0 of a front end.
  std::set<std::string> warned_;
  ProgressBar bar_;
  Recorder recorder_;
};

void check_files_of(const RunRequest& request) {
  check_outputs(request.outputs);
  check_rules_option(request);
  check_screening_options(request);
}

/// Collective; it throws `UsageError` on all ranks.
Plan plan_for(Job& job, const Registry& registry, const RunRequest& request,
              const Placement& placement) {
  Plan plan = start_plan(job, registry, request.spec, placement);
  together(job, [&] {
    const CaseCount count;  // A front end plans each line of its table apart.
    plan.groups = request.make_groups(plan, placement);
  });
  plan.keeps_order = request.make_listing != nullptr;
  finish_plan(job, registry, plan);
  return plan;
}

ExitCode measure(const Registry& registry, RankProcess& process, const RunRequest& request) {
  Job& job = process.job();
  together(job, [&] {
    if (job.rank() == 0) check_files_of(request);
  });
  require_same(job, request.dry_run ? "a dry run" : "a real run", "plan");
  Session session(registry, job);
  Plan plan = plan_for(job, registry, request, job.placement());
  plan.spec.command = process.line();
  warn_of_ignored_options(job, request, plan);
  if (request.dry_run) {
    if (job.rank() == 0) print(describe_plan(plan.groups, job.placement()));
    return ExitCode::ok;
  }
  RunObserver observer(registry, process, request, plan);
  const HostScreening screening(process, request);
  const CounterWatch counters(job, plan.backends);
  Results results = session.run(plan, observer);
  results.context.counters = counters.risen();
  const bool saved = observer.finish(results);
  if (job.rank() != 0) return ExitCode::ok;
  deliver_rules(registry, request, results, job.placement());
  const ExitCode code = exit_code_for(results, request);
  return screening.conclude(results) && saved ? code : ExitCode::failed;
}

}  // namespace

void plan_before_launch(const Registry& registry, const RunRequest& request) {
  const Place here = this_place();
  const Placement placement =
      assess(std::vector(static_cast<std::size_t>(request.job.ranks), here));
  SoloControl alone;
  Job job(alone, here, {});
  const Plan plan = plan_for(job, registry, request, placement);
  check_files_of(request);
  if (!request.dry_run) return;
  warn_of_ignored_options(job, request, plan);
  print(describe_plan(plan.groups, placement));
}

ExitCode launch_and_measure(const Registry& registry, const Words& line,
                            const Parsed<RunRequest>& request) {
  if (request.ok()) remove_old_host_list(request.get());
  // A rank that connects has no plan until its listener sends one.
  if (!launched() && !request.get().follow_listener) {
    plan_before_launch(registry, request.get());
    if (request.get().dry_run) return ExitCode::ok;
  }
  return as_ranks(registry, line, request, [&](RankProcess& process, const RunRequest& agreed) {
    return measure(registry, process, agreed);
  });
}

}  // namespace wirelap::cli
