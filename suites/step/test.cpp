#include "test.hpp"

#include <wirelap/suites/tests/overlap/test.hpp>

#include "parts/participants.hpp"
#include "parts/planning.hpp"

namespace wirelap::detail::step_test {
namespace {

/// Sets what the busiest rank needs, which is rank 0 or the one in the grid's middle.
void add_demands(Case& planned) {
  const CaseKey& key = planned.key;
  const bool is_incast = axes::shape.of(key) == axes::StepShape::incast;
  planned.demands.message = std::max(key.bytes.value_or(0), axes::allreduce.find(key).value_or(0));
  if (planned.demands.message > INT_MAX && planned.skip.empty())
    planned.skip = {"a face may have under 2G", ReasonCode::too_large};
  if (!planned.skip.empty()) return;
  double bytes = 0;
  for (const Action& action : schedule_of(key, is_incast ? 0 : key.ranks / 2).actions) {
    // A buffer is rounded up to a power of two.
    if (action.moves_data()) bytes += 2.0 * action.bytes;
    if (action.moves_data() && key.mode != Mode::blocking) ++planned.demands.backlog;
  }
  (is_incast ? planned.root_memory : planned.memory) = bytes;
  if (axes::work_kind.of(key) == axes::WorkKind::memory) planned.memory += Work::memory_bytes;
}

std::vector<Group> plan(const PlanRequest& request) {
  overlap_test::refuse_endless_work(request.settings);
  std::vector<Group> groups;
  for (Case model : request.cases(*request.operations.front())) {
    model.shares_memory = false;
    model.skip = without_two_ranks(request.placement.ranks());
    for (const Size size : chosen_sizes(request.settings)) {
      model.key.bytes = size.bytes;
      groups.push_back(request.group(std::span(&model, 1), add_demands));
    }
  }
  return groups;
}

}  // namespace

Test Entry::test() {
  Test test = overlap_test::Entry::test();
  AnyAxis dims = axes::dims;
  dims.applies = [](const CaseKey& key, const OperationEntry&) {
    return axes::shape.of(key) != axes::StepShape::incast;
  };
  test.name = name;
  test.summary = "What going nonblocking gains in a whole step of a solver";
  test.operations = {{.name = operation, .summary = "The messages of --shape", .by_default = true}};
  test.plan = plan;
  test.axes = axes::with_sampling({AnyAxis(axes::sizes).with_default("1K,16K,256K"), axes::shape,
                                   dims, axes::allreduce, axes::work, axes::polls, axes::work_kind,
                                   axes::memory_kinds, axes::device});
  test.view.line_names_op = true;
  test.view.noted = {facts::grid, facts::across_hosts};
  test.view.panels.at(1).key =
      "A step is all its communication and its work. gain: the share of the blocking time that "
      "nonblocking saves.";
  test.facts = {};
  test.participants = in_whole_job([](const Row& row, const Placement& placement) {
    return participants_in({first_ranks(row.key.ranks)}, placement);
  });
  return test;
}

}  // namespace wirelap::detail::step_test
