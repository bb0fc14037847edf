#include "verdicts/ranking.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace wirelap {
namespace {

/// No single clause may decide a score by more than this factor, as a figure of 0 would.
constexpr double most_standing = 100;

double end_of(const std::optional<Bound>& bound) { return bound ? bound->value : 0; }

/// How many times better than its bound the figure is. With two bounds, the nearer one counts.
double standing_of(const Clause& clause, double figure) {
  double times = most_standing;
  if (end_of(clause.min) > 0) times = std::min(times, figure / end_of(clause.min));
  if (end_of(clause.max) > 0 && figure > 0) times = std::min(times, end_of(clause.max) / figure);
  return std::max(times, 1 / most_standing);
}

/// The standings of the clause's worst row: at the worse end of its interval, at its figure, and at
/// the better end. Nothing if the evidence does not show the whole clause.
std::optional<std::array<double, 3>> standings_in(const ClauseCheck& check) {
  if (check.rows.empty() || !check.gaps.empty()) return std::nullopt;
  const Clause& clause = *check.clause;
  std::array worst{most_standing, most_standing, most_standing};
  for (const RowCheck& row : check.rows) {
    if (!row.value || !row.shortfall.empty()) return std::nullopt;
    const Interval ends = row.ci.value_or(Interval{*row.value, *row.value});
    // Between two bounds, the best figure is their geometric mean.
    const double best = std::sqrt(std::max(0.0, end_of(clause.min) * end_of(clause.max)));
    const auto at = [&](double figure) { return standing_of(clause, figure); };
    const auto [least, most] = std::minmax(
        {at(*row.value), at(ends.low), at(ends.high), at(std::clamp(best, ends.low, ends.high))});
    worst = {std::min(worst[0], least), std::min(worst[1], at(*row.value)),
             std::min(worst[2], most)};
  }
  return worst;
}

Standing score_of(const Acceptance& acceptance, const Scorecard& card) {
  std::array<double, 3> sums{};
  double weights = 0;
  for (const ClauseCheck& check : card.clauses) {
    if (!is_scored(acceptance, *check.clause)) continue;
    const auto standings = standings_in(check);
    if (!standings) return {};
    for (std::size_t end = 0; end < sums.size(); ++end)
      sums.at(end) += check.clause->weight * std::log(standings->at(end));
    weights += check.clause->weight;
  }
  if (weights == 0 || !card.damage.empty()) return {};
  return {std::exp(sums[1] / weights), {std::exp(sums[0] / weights), std::exp(sums[2] / weights)}};
}

}  // namespace

bool is_scored(const Acceptance& acceptance, const Clause& clause) {
  return clause.weight > 0 && std::max(end_of(clause.min), end_of(clause.max)) > 0 &&
         std::ranges::all_of(acceptance.subjects, [&](const Scorecard& card) {
           return std::ranges::count(card.clauses, &clause, &ClauseCheck::clause) > 0;
         });
}

std::vector<Standing> standings_of(const Acceptance& acceptance) {
  std::vector<Standing> standings;
  for (const Scorecard& card : acceptance.subjects) standings.push_back(score_of(acceptance, card));
  const auto tier_of = [&](std::size_t subject) {
    return std::pair(!acceptance.subjects[subject].passes(), !standings[subject].score);
  };
  std::vector<std::size_t> order(standings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t subject) {
    return std::pair(tier_of(subject), -standings[subject].interval.high);
  });
  // A rank goes on while an interval overlaps any of those that have it.
  std::size_t rank = 1;
  double lowest = HUGE_VAL;
  for (std::size_t place = 0; place < order.size(); ++place) {
    Standing& own = standings[order[place]];
    if (place > 0 && (tier_of(order[place]) != tier_of(order[place - 1]) ||
                      own.interval.high < lowest * (1 - 1e-9))) {
      rank = place + 1;
      lowest = HUGE_VAL;
    }
    lowest = std::min(lowest, own.interval.low);
    own.rank = rank;
  }
  return standings;
}

}  // namespace wirelap
