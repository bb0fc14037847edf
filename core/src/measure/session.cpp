#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <wirelap/session.hpp>

#include "job/local_work.hpp"
#include "job/own_job.hpp"
#include "measure/drift_log.hpp"
#include "measure/group_state.hpp"
#include "measure/kernels.hpp"
#include "measure/rows.hpp"
#include "measure/sampler.hpp"
#include "measure/steadiness.hpp"
#include "plan/planner.hpp"
#include "plan/support.hpp"
#include "results/context.hpp"
#include "results/run_keys.hpp"

namespace wirelap {
namespace {

/// Gives each test that has a `conclude` its rows, and puts back what it leaves.
void conclude_tests(const Registry& registry, std::vector<Row>& rows) {
  for (const Test& test : registry.tests()) {
    const auto is_own = [&](const Row& row) { return row.key.test == test.name; };
    const auto first = std::ranges::find_if(rows, is_own);
    if (!test.conclude || first == rows.end()) continue;
    const auto last = std::stable_partition(first, rows.end(), is_own);
    std::vector<Row> own(std::make_move_iterator(first), std::make_move_iterator(last));
    test.conclude(own);
    rows.insert(rows.erase(first, last), std::make_move_iterator(own.begin()),
                std::make_move_iterator(own.end()));
  }
}

}  // namespace

class Session::Parts {
 public:
  Parts(const Registry& registry, Job* job)
      : registry_(registry),
        own_job_(job == nullptr ? std::make_unique<OwnJob>(registry.launcher()) : nullptr),
        job_(job != nullptr ? *job : own_job_->job()),
        backends_(job_),
        batches_(job_) {}

  [[nodiscard]] Job& job() const { return job_; }

  Plan plan(RunSpec spec) {
    const OwnJob::Watching watching = watch(&spec);
    try {
      return make_plan(job_, registry_, std::move(spec), job_.placement());
    } catch (const UsageError&) {
      all_refused_ = true;
      throw;
    }
  }

  Results run(const Plan& plan, Observer& observer) {
    const OwnJob::Watching watching = watch(&plan.spec);
    Results results;
    try {
      close();
      drift_ = DriftLog(job_.now());
      numa_nodes_.clear();
      results.context = make_context(job_, registry_, plan.spec);
      if (job_.rank() == 0) observer.on_context(results.context);
      measure(plan, plan.groups, observer, results);
      measure(plan, plan_follow_up(job_, registry_, plan, results.rows), observer, results);
      close();
      if (job_.rank() == 0) work_locally(job_, [&] { conclude_tests(registry_, results.rows); });
    } catch (const std::exception& error) {
      if (const ActiveCase* blamed = batches_.current()) {
        observer.on_rows(
            std::array{Row{.key = blamed->key, .status = Status::failed, .reason = error.what()}});
      }
      observer.on_abort(error);
      abandon_and_rethrow();
    }
    results.complete = true;
    return results;
  }

  Row sample(const Plan& plan, const Group& group, std::size_t iterations, CaseState& state) {
    const OwnJob::Watching watching = watch(&plan.spec);
    const bool goes_on = state.prepared && !cases_.empty() && &cases_.front().state == &state;
    if (!goes_on) start_group(plan, group, {&state, 1});
    for (ActiveCase& active : cases_) sample_once(batches_, active, iterations, group.sampling);
    return make_rows(job_, group, {&state, 1}, plan.backends).front();
  }

  Backend& open(const BackendChoice& backend, Needs needs) {
    const OwnJob::Watching watching = watch();
    drop_kernels();
    backends_->open(std::array{&backend}, needs);
    return backends_->at(backend.name);
  }

  void close() {
    drop_kernels();
    if (backends_) backends_->close();
  }

  void leave() {
    // The other ranks know nothing of an exception here, unless it is the refusal of a spec.
    if (!backends_ || (std::uncaught_exceptions() > 0 && !all_refused_)) return;
    const OwnJob::Watching watching = watch();
    close();
    if (own_job_) own_job_->leave();
  }

  /// Begins a call, under the timeout of `spec` or else of the last one.
  OwnJob::Watching watch(const RunSpec* spec = nullptr) {
    if (!backends_) throw Error("an earlier error left this session's ranks out of step");
    all_refused_ = false;
    if (spec != nullptr) timeout_ = spec->settings.value(axes::timeout);
    return {own_job_.get(), timeout_};
  }

 private:
  void start_group(const Plan& plan, const Group& group, std::span<CaseState> states) {
    drop_kernels();
    backends_->open_for(group, plan.backends);
    cases_ = make_kernels(job_, registry_, *backends_, group, states);
    prepare(batches_, cases_, group.sampling);
    for (std::size_t index = 0; index < states.size(); ++index) {
      const Case& planned = group.cases[index];
      CaseState& state = states[index];
      if (!state.ok()) continue;
      state.reason =
          why_not_timed(planned, backends_->at(planned.key.backend).limits(), job_.placement());
      if (!state.reason.empty()) state.status = Status::skipped;
    }
  }

  void measure(const Plan& plan, std::span<const Group> groups, Observer& observer,
               Results& results) {
    std::vector<GroupState> all(groups.begin(), groups.end());
    const std::vector<GroupState*> order = in_order_of_visits(all);
    Pass pass{.count = 0};
    for (const GroupState& own : all) pass.count = std::max(pass.count, own.next.count);
    for (; pass.index < pass.count; ++pass.index) {
      for (GroupState* next : order) {
        GroupState& own = *next;
        if (!own.is_due_in(pass)) continue;
        if (own.next.index == 0) observer.on_group(own.group);
        observer.on_visit(own.group, pass.index + 1, pass.count);
        visit(plan, own, observer);
        report(plan, own, observer, results.context);
      }
      note_pass(observer, results.context);
    }
    for (GroupState& own : all) std::ranges::move(own.rows, std::back_inserter(results.rows));
  }

  void visit(const Plan& plan, GroupState& own, Observer& observer) {
    start_group(plan, own.group, own.cases);
    const auto has_one_pass = [](const ActiveCase& active) { return active.traits().one_pass; };
    if (std::ranges::any_of(cases_, has_one_pass)) own.next.count = 1;
    wirelap::sample(batches_, cases_, own.group.sampling, own.next,
                    [&](const std::string& line) { observer.on_interval(line); });
    batches_.forget_current();
    const bool goes_on = std::ranges::any_of(own.cases, &CaseState::ok);
    own.next.index = goes_on ? own.next.index + 1 : own.next.count;
  }

  void report(const Plan& plan, GroupState& own, Observer& observer, Context& context) {
    const Group& group = own.group;
    std::vector<Row> rows = make_rows(job_, group, own.cases, plan.backends);
    if (job_.rank() == 0) {
      const Test* test = registry_.find_test(group.cases.front().key.test);
      if (test != nullptr && test->expand) test->expand(rows, job_.placement());
      backends_->describe(context.backends);
      observer.on_context(context);
    }
    backends_->add_numa_nodes(numa_nodes_);
    if (const auto sampled = std::ranges::find_if(own.cases, &CaseState::ok);
        sampled != own.cases.end()) {
      for (Row& row : rows) judge_samples(row, times_of(row, *sampled), group.sampling);
      if (job_.rank() == 0) drift_.set(group, rows, *sampled);
    }
    if (!own.is_finished()) return observer.on_draft(rows);
    observer.on_rows(rows);
    own.rows = std::move(rows);
    own.cases = {};
  }

  /// What only a whole pass tells goes into the context.
  void note_pass(Observer& observer, Context& context) {
    const std::string nodes =
        distinct_over_ranks(job_, fmt::format("{}", fmt::join(numa_nodes_, ",")));
    if (job_.rank() != 0) return;
    context.run["numa_nodes"] = nodes.empty() ? "unknown" : nodes;
    context.run.erase(run_keys::unsteady);
    if (const std::string warning = drift_.warning(); !warning.empty())
      context.run[run_keys::unsteady] = warning;
    observer.on_context(context);
  }

  void drop_kernels() {
    batches_.forget_current();
    cases_.clear();
  }

  /// Kernels and back ends that are destroyed while an exception unwinds wait for no other rank.
  [[noreturn]] void abandon_and_rethrow() {
    const auto drop = [](Parts* self) {
      self->drop_kernels();
      self->backends_.reset();
    };
    const std::unique_ptr<Parts, decltype(drop)> while_unwinding(this);
    throw;
  }

  const Registry& registry_;
  std::unique_ptr<OwnJob> own_job_;
  Job& job_;
  std::optional<OpenBackends> backends_;  ///< Nothing once the ranks are out of step.
  Batches batches_;
  DriftLog drift_;
  std::set<int> numa_nodes_;  ///< Of this rank's buffers.
  Duration timeout_ = Settings().value(axes::timeout);
  bool all_refused_ = false;  ///< The last call threw on every rank.
  /// The last group's kernels. They are kept here so that an error does not destroy them unseen.
  std::vector<ActiveCase> cases_;
};

Session::Session(const Registry& registry) : parts_(std::make_unique<Parts>(registry, nullptr)) {}

Session::Session(const Registry& registry, Job& job)
    : parts_(std::make_unique<Parts>(registry, &job)) {}

Session::~Session() { parts_->leave(); }

Job& Session::job() const { return parts_->job(); }

Plan Session::plan(RunSpec spec) { return parts_->plan(std::move(spec)); }

Results Session::run(const Plan& plan) {
  Observer nobody;
  return run(plan, nobody);
}

Results Session::run(const Plan& plan, Observer& observer) { return parts_->run(plan, observer); }

Backend& Session::open(const BackendChoice& backend, Needs needs) {
  return parts_->open(backend, needs);
}

void Session::close() {
  const OwnJob::Watching watching = parts_->watch();
  parts_->close();
}

Row Session::sample(const Plan& plan, const Group& group, std::size_t iterations,
                    detail::CaseState& state) {
  return parts_->sample(plan, group, iterations, state);
}

}  // namespace wirelap
