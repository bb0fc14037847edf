#include "evidence.hpp"

#include <algorithm>

#include "base/grouped.hpp"

namespace wirelap::detail::tune_test {
namespace {

void note_failure(const Row& failed, const std::vector<const Row*>& rows, Problem& problem) {
  for (const Row* row : rows) {
    if (axes::mpi_algorithm.find(*row) != axes::mpi_algorithm.find(failed)) continue;
    problem.failed.insert(candidate_of(row->key));
    if (facts::stage.find(failed.resolved) != Stage::confirm)
      problem.failed_early.insert(candidate_of(row->key));
  }
}

Problem problem_of(const std::vector<const Row*>& rows) {
  const auto [op, groups] = problem_key(*rows.front());
  Problem problem{op, groups};
  std::map<std::uint64_t, Point> points;
  for (const Row* row : rows) {
    if (row->status == Status::failed) note_failure(*row, rows, problem);
    if (facts::withheld.is_in(row->resolved)) problem.withheld.insert(candidate_of(row->key));
    const std::optional<Stage> stage = facts::stage.find(row->resolved);
    if (!stage || row->value("time").value_or(0) <= 0) continue;
    Point& point = points[row->key.bytes.value_or(0)];
    point.bytes = row->key.bytes.value_or(0);
    point.by_stage.at(static_cast<std::size_t>(*stage))[candidate_of(row->key)] = row;
  }
  for (const auto& [bytes, point] : points) {
    if (point.in(Stage::screen).contains(own_choice)) problem.points.push_back(point);
  }
  return problem;
}

}  // namespace

std::string candidate_of(const CaseKey& key) {
  if (axes::algorithm.find(key)) return portable_choice;
  const std::string segment = text_of(key.params, axes::mpi_segment.name);
  return axes::mpi_algorithm.find(key).value_or(own_choice) +
         (segment.empty() ? "" : ", segments of " + segment);
}

std::vector<Problem> problems_in(std::span<const Row> rows) {
  std::vector<const Row*> own;
  for (const Row& row : rows) {
    if (row.key.test == Entry::name) own.push_back(&row);
  }
  std::vector<Problem> problems;
  for (const std::vector<const Row*>& alike :
       grouped(own, [](const Row* row) { return problem_key(*row); }))
    problems.push_back(problem_of(alike));
  return problems;
}

}  // namespace wirelap::detail::tune_test
