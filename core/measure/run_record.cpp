#include "measure/run_record.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <wirelap/results/facts.hpp>

#include "job/local_work.hpp"
#include "measure/context.hpp"
#include "measure/rows.hpp"
#include "measure/steadiness.hpp"
#include "plan/planner.hpp"
#include "results/many_ranks.hpp"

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

RunRecord::RunRecord(Job& job, const Registry& registry, const Plan& plan, Observer& observer)
    : job_(job),
      registry_(registry),
      plan_(plan),
      observer_(observer),
      drift_(job.now()),
      results_{make_context(job, registry, plan.spec)} {
  if (job_.rank() == 0) observer_.on_context(results_.context);
}

void RunRecord::add_visit(GroupState& own, const OpenBackends& backends) {
  const Group& group = own.group;
  std::vector<Row> rows = make_rows(job_, group, own.cases, plan_.backends);
  if (job_.rank() == 0) {
    const Test* test = registry_.find_test(group.cases.front().key.test);
    if (test != nullptr && test->expand) test->expand(rows, job_.placement());
    if (!group.lists_every_rank) std::ranges::for_each(rows, shorten_per_rank);
    backends.describe(results_.context.backends);
  }
  backends.add_numa_nodes(numa_nodes_);
  const auto sampled = std::ranges::find_if(own.cases, &detail::CaseState::ok);
  if (sampled != own.cases.end()) {
    for (Row& row : rows) judge_samples(row, times_of(row, *sampled), group.sampling);
    if (job_.rank() == 0) drift_.set(group, rows, *sampled);
  }
  // A run may be stopped at any time, so its context should not wait for the end of a long pass.
  if (std::exchange(is_first_visit_, false)) end_pass();
  if (job_.rank() == 0 && job_.now() >= next_drift_note_) note_drift(drift_.spoiled_rows());
  if (job_.rank() == 0) observer_.on_context(results_.context);
  if (!own.is_finished()) return observer_.on_draft(rows);
  observer_.on_rows(rows);
  own.rows = std::move(rows);
  own.cases = std::vector<detail::CaseState>();
}

void RunRecord::end_pass() {
  const std::string nodes =
      distinct_over_ranks(job_, fmt::format("{}", fmt::join(numa_nodes_, ",")));
  for (const BackendChoice& choice : plan_.backends) {
    for (const auto& [name, value] : beneath(job_, registry_, choice).facts)
      results_.context.backends[choice.name][name] = value;
  }
  if (job_.rank() != 0) return;
  facts::run::numa_nodes.set(results_.context.run, nodes.empty() ? "unknown" : nodes);
  note_drift(drift_.spoiled_rows());
  observer_.on_context(results_.context);
}

void RunRecord::add_rows(std::span<GroupState> groups) {
  for (GroupState& own : groups) std::ranges::move(own.rows, std::back_inserter(results_.rows));
}

Results RunRecord::finish() {
  if (job_.rank() == 0) {
    work_locally(job_, [&] { conclude_tests(registry_, results_.rows); });
    const auto is_spoiled = [](const Row& row) { return facts::unsteady.holds(row.resolved); };
    note_drift(static_cast<std::size_t>(std::ranges::count_if(results_.rows, is_spoiled)));
  }
  results_.complete = true;
  return std::move(results_);
}

void RunRecord::note_drift(std::size_t spoiled_rows) {
  next_drift_note_ = job_.now() + std::chrono::seconds(1);
  facts::run::unsteady.clear(results_.context.run);
  const std::string warning = drift_.warning(spoiled_rows);
  if (!warning.empty()) facts::run::unsteady.set(results_.context.run, warning);
}

}  // namespace wirelap
