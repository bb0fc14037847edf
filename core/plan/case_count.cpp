#include "plan/case_count.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/over_limit.hpp"

namespace wirelap {
namespace {

struct CaseTally {
  int depth = 0;
  std::size_t cases = 0;
  std::size_t most_ranks = 0;
};
thread_local CaseTally case_tally;

}  // namespace

CaseCount::CaseCount() { ++case_tally.depth; }

CaseCount::~CaseCount() {
  if (--case_tally.depth == 0) case_tally = {};
}

void CaseCount::expect(std::size_t cases, int ranks) {
  // A test may have cases for each rank.
  const std::size_t most = std::clamp<std::size_t>(
      32 * std::max(case_tally.most_ranks, static_cast<std::size_t>(ranks)), 200'000, 1'000'000);
  if (case_tally.cases + cases > most)
    throw OverLimit(fmt::format("the plan is over the limit of {} cases; shorten a list", most));
}

void CaseCount::add(std::size_t cases, int ranks) {
  expect(cases, ranks);
  if (case_tally.depth == 0) return;
  case_tally.cases += cases;
  case_tally.most_ranks = std::max(case_tally.most_ranks, static_cast<std::size_t>(ranks));
}

}  // namespace wirelap
