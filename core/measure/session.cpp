#include <algorithm>
#include <list>
#include <optional>
#include <wirelap/job/together.hpp>
#include <wirelap/session.hpp>

#include "measure/kernels.hpp"
#include "measure/own_job.hpp"
#include "measure/rows.hpp"
#include "measure/run_record.hpp"
#include "measure/sampler.hpp"
#include "plan/planner.hpp"
#include "plan/support.hpp"

namespace wirelap {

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
      const Placement& placement = job_.placement();
      Plan made = start_plan(job_, registry_, std::move(spec), placement);
      together(job_,
               [&] { made.groups = plan_groups(registry_, made.spec, made.backends, placement); });
      finish_plan(job_, registry_, made);
      return made;
    } catch (const UsageError&) {
      all_refused_ = true;
      throw;
    }
  }

  Results run(const Plan& plan, Observer& observer) {
    const OwnJob::Watching watching = watch(&plan.spec);
    try {
      close();
      job_.set_nics(nics_of(plan.backends));
      RunRecord record(job_, registry_, plan, observer);
      batches_.on_wrong_data = [&](const ActiveCase& own) {
        observer.on_draft(std::array{Row{.key = own.key,
                                         .status = Status::failed,
                                         .reason = own.state.reason,
                                         .verified = false}});
      };
      measure(plan, plan.groups, observer, record);
      // The record knows a group by its address, so all are kept to the end.
      std::list<std::vector<Group>> follow_ups;
      do {
        follow_ups.push_back(
            plan_follow_up(job_, registry_, plan, record.rows(), follow_ups.size()));
        measure(plan, follow_ups.back(), observer, record);
      } while (!follow_ups.back().empty());
      close();
      batches_.on_wrong_data = {};
      return record.finish();
    } catch (const std::exception& error) {
      if (const ActiveCase* blamed = batches_.current()) {
        observer.on_rows(
            std::array{Row{.key = blamed->key, .status = Status::failed, .reason = error.what()}});
      }
      observer.on_abort(error);
      abandon_and_rethrow();
    }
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
    return backends_->open(backend, needs);
  }

  void close() {
    drop_kernels();
    if (backends_) backends_->close();
  }

  void leave() {
    // The other ranks know nothing of an exception that is unwinding here, unless it is the refusal
    // of a spec, so this rank must not wait for them.
    if (!backends_ || (std::uncaught_exceptions() > 0 && !all_refused_)) return;
    const OwnJob::Watching watching = watch();
    close();
    if (own_job_) own_job_->leave();
  }

  /// Begins a call of the session, under the timeout of `spec` or else of the last spec.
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
      state.reason = why_not_timed(planned, backends_->of(planned).limits(), job_.placement());
      if (!state.reason.empty()) state.status = Status::skipped;
    }
  }

  void measure(const Plan& plan, std::span<const Group> groups, Observer& observer,
               RunRecord& record) {
    std::vector<GroupState> all(groups.begin(), groups.end());
    const std::vector<GroupState*> order = in_order_of_visits(all, plan.keeps_order);
    Pass pass{.count = 0};
    for (const GroupState& own : all) pass.count = std::max(pass.count, own.next.count);
    for (; pass.index < pass.count; ++pass.index) {
      for (GroupState* next : order) {
        GroupState& own = *next;
        if (!own.is_due_in(pass)) continue;
        if (own.next.index == 0) observer.on_group(own.group);
        observer.on_visit(own.group, pass.index + 1, pass.count);
        visit(plan, own, observer);
        record.add_visit(own, *backends_);
      }
      record.end_pass();
    }
    record.add_rows(all);
  }

  void visit(const Plan& plan, GroupState& own, Observer& observer) {
    start_group(plan, own.group, own.cases);
    own.next = wirelap::sample(batches_, cases_, own.group.sampling, own.next,
                               [&](const std::string& line) { observer.on_interval(line); });
    batches_.forget_current();
    const bool goes_on = std::ranges::any_of(own.cases, &CaseState::ok);
    own.next.index = goes_on ? own.next.index + 1 : own.next.count;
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
  std::optional<OpenBackends> backends_;  ///< Empty once the ranks are out of step.
  Batches batches_;
  Duration timeout_ = Settings().value(axes::timeout);
  bool all_refused_ = false;  ///< The last call threw on every rank.
  /// The last group's kernels. They are members so that an exception does not destroy them before
  /// `Observer::on_abort` has run.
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
