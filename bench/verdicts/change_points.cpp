#include "verdicts/change_points.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <wirelap/results/statistics.hpp>

namespace wirelap {
namespace {

constexpr std::size_t shortest_level = 3;
/// In a shorter series, a level that comes and goes could not be told from chance.
constexpr std::size_t shortest_with_spells = 16;

using Values = std::vector<double>;

/// Where a series is best divided, and the logarithm of the likelihood ratio for that.
struct Division {
  double evidence = 0;
  std::size_t start = 0;  ///< The level that stands out is from here to `end`.
  std::size_t end = 0;
};

/// `scores` have a sum of 0, and their squares one of at most 1. To date a change that is known,
/// there is one cut, which may lie anywhere.
Division best_division(std::span<const double> scores, bool is_dating = false) {
  const std::size_t shortest = is_dating ? 1 : shortest_level;
  const std::size_t count = scores.size();
  const auto size = static_cast<double>(count);
  Division best{0, 0, count};
  double share = 0;  // Of the variance, which the best division explains, over `size`.
  const auto consider = [&](double sum, std::size_t start, std::size_t end) {
    const auto length = static_cast<double>(end - start);
    if (sum * sum <= share * length * (size - length)) return;
    share = sum * sum / (length * (size - length));
    best = {0, start, end};
  };
  std::pair<double, std::size_t> low{0, 0};
  std::pair<double, std::size_t> high{0, 0};
  double sum = 0;
  for (std::size_t cut = 1; cut + shortest <= count; ++cut) {
    sum += scores[cut - 1];
    if (cut < shortest) continue;
    consider(sum, cut, count);
    if (sum < low.first) low = {sum, cut};
    if (sum > high.first) high = {sum, cut};
  }
  const auto [start, end] = std::minmax(low.second, high.second);
  if (!is_dating && count >= shortest_with_spells && start > 0 && end >= start + shortest_level)
    consider(high.first - low.first, start, end);
  best.evidence = -size * std::log(std::max(1 - share * size, 1e-12));
  return best;
}

/// Values that vary little beside `least_spread` get small scores, and so can show no change.
Values standardised(Values values, double least_spread = 0) {
  const auto size = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / size;
  for (double& value : values) value -= mean;
  const double norm = std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(),
                                                   size * least_spread * least_spread));
  for (double& value : values) value = norm > 1e-9 ? value / norm : 0;
  return values;
}

Values clipped(std::span<const double> costs, double one, double other) {
  Values values;
  for (const double cost : costs)
    values.push_back(std::clamp(cost, std::min(one, other), std::max(one, other)));
  return values;
}

/// The costs themselves tell most of a short, steady series, and their ranks of a long, noisy one.
enum Scoring : unsigned char { by_cost, by_rank };

Values scores_of(std::span<const double> costs, Scoring scoring, double least_shift) {
  Values sorted(costs.begin(), costs.end());
  std::ranges::sort(sorted);
  if (scoring == by_cost)
    return standardised(
        clipped(costs, sorted[shortest_level - 1], sorted[sorted.size() - shortest_level]),
        least_shift / 6);
  Values scores;
  for (const double cost : costs) {
    const auto equals = std::ranges::equal_range(sorted, cost);
    const auto twice_rank = (equals.begin() - sorted.begin()) + (equals.end() - sorted.begin());
    // The logit stretches the extreme ranks, so that a few figures beyond all others can tell.
    scores.push_back(
        std::atanh(static_cast<double>(twice_rank) / static_cast<double>(sorted.size()) - 1));
  }
  return standardised(std::move(scores));
}

/// The evidence that chance gives: the most that any series has within a range of occasions, once
/// those are shuffled. One shuffle serves all series, so it keeps what they have in common.
class Chance {
 public:
  Chance(std::span<const CostSeries> all, std::size_t first, std::size_t last, Scoring scoring,
         double least_shift)
      : order_(last + 1 - first) {
    std::iota(order_.begin(), order_.end(), 0);
    for (const CostSeries& series : all) {
      const auto from =
          std::ranges::lower_bound(series.occasions, first) - series.occasions.begin();
      const auto to = std::ranges::upper_bound(series.occasions, last) - series.occasions.begin();
      if (std::cmp_less(to - from, 2 * shortest_level)) continue;
      Values& own = scores_.emplace_back(order_.size(), NAN);
      auto occasion = series.occasions.begin() + from;
      for (const double score : scores_of({series.costs.begin() + from, series.costs.begin() + to},
                                          scoring, least_shift))
        own[*occasion++ - first] = score;
    }
  }

  /// Whether at most `allowed` of so many `shuffles` give this evidence.
  bool is_beyond(double evidence, std::size_t allowed, std::size_t shuffles) {
    std::size_t reached = 0;
    for (std::size_t index = 0; index < shuffles && reached <= allowed; ++index) {
      if (index == most_.size()) shuffle();
      if (most_[index] >= evidence * (1 - 1e-6)) ++reached;
    }
    return reached <= allowed;
  }

 private:
  void shuffle() {
    // `std::shuffle` differs between standard libraries, and so would a verdict.
    for (std::size_t left = order_.size(); left > 1; --left)
      std::swap(order_[left - 1], order_[engine_() % left]);
    double& most = most_.emplace_back(0);
    Values shuffled(order_.size());
    for (const Values& scores : scores_) {
      std::size_t count = 0;
      for (const std::size_t index : order_) {
        shuffled[count] = scores[index];
        count += std::isnan(scores[index]) ? 0U : 1U;
      }
      most = std::max(most, best_division(std::span(shuffled).first(count)).evidence);
    }
  }

  std::vector<std::size_t> order_;
  std::vector<Values> scores_;  ///< For each series, by occasion. NaN where it has no figure.
  Values most_;
  std::mt19937_64 engine_;  // NOLINT(cert-msc51-cpp, cert-msc32-c): it is to repeat.
};

/// How often each of two levels was met, in each of a few conditions.
using LevelCounts = std::array<std::array<double, 2>, 2>;

double log_likelihood_of(const LevelCounts& counts) {
  double sum = 0;
  for (const auto& [one, other] : counts) {
    for (const double count : {one, other})
      sum += count > 0 ? count * std::log(count / (one + other)) : 0;
  }
  return sum;
}

/// Whether the series goes back and forth between the division's two levels, in spells that explain
/// it nearly as well as a change does. A machine with two speeds does that.
bool is_habit(std::span<const double> costs, const Division& division, double shift) {
  const double before = median(costs.first(division.start));
  LevelCounts by_side{};
  LevelCounts by_last_level{};
  std::vector<std::size_t> spells;
  std::array<std::size_t, 2> longest_by_side{};  // Of the spells at the new level.
  std::size_t last = 0;
  for (std::size_t index = 0; index < costs.size(); ++index) {
    const double place = (costs[index] - before) / shift;
    const std::size_t level = place > 0.5 ? 1 : 0;
    if (std::abs(place - static_cast<double>(level)) > 0.25) continue;
    const std::size_t side = division.start <= index && index < division.end ? 1 : 0;
    ++by_side.at(side).at(level);
    if (!spells.empty()) ++by_last_level.at(last).at(level);
    if (spells.empty() || level != last) spells.push_back(0);
    ++spells.back();
    if (level == 1) longest_by_side.at(side) = std::max(longest_by_side.at(side), spells.back());
    last = level;
  }
  // A fault that came, was rolled back and has returned outlasts its earlier spells.
  if (longest_by_side[1] >= std::max<std::size_t>(10, 3 * longest_by_side[0])) return false;
  constexpr std::size_t shortest_real_spell = 6;
  const std::size_t explained = division.end == costs.size() ? 2 : 3;
  const double least_gain = 4.5 * static_cast<double>(explained - 1);
  return spells.size() > explained &&
         (spells.size() > 6 || std::ranges::min(spells) < shortest_real_spell) &&
         log_likelihood_of(by_side) - log_likelihood_of(by_last_level) < least_gain;
}

class ChangeFinder {
 public:
  ChangeFinder(std::span<const CostSeries> all, double least_shift)
      : all_(all), least_shift_(least_shift) {}

  std::vector<std::size_t> changes_in(const CostSeries& series) {
    const std::span<const double> costs = series.costs;
    std::vector<std::size_t> cuts = leaps_in(costs);
    const std::set<std::size_t> leaps(cuts.begin(), cuts.end());
    cuts.insert(cuts.begin(), 0);
    cuts.push_back(costs.size());
    for (std::size_t level = 0; level + 1 < cuts.size();) {
      const std::vector<std::size_t> more = cuts_within(series, cuts[level], cuts[level + 1]);
      cuts.insert(cuts.begin() + static_cast<std::ptrdiff_t>(level) + 1, more.begin(), more.end());
      if (more.empty()) ++level;
    }
    drop_small(costs, cuts);
    for (std::size_t cut = 1; cut + 1 < cuts.size(); ++cut) {
      const std::span around = costs.subspan(cuts[cut - 1], cuts[cut + 1] - cuts[cut - 1]);
      if (leaps.contains(cuts[cut]) || around.size() < 2 * shortest_level) continue;
      // Clipped to the two levels, a stall near the change cannot move its date.
      const double before = median(around.first(cuts[cut] - cuts[cut - 1]));
      const Division best = best_division(
          standardised(clipped(around, before, before + shift_at(costs, cuts, cut))), true);
      if (best.start > 0) cuts[cut] = cuts[cut - 1] + best.start;
      // A level that needed a figure of its neighbour's to be long enough is none yet.
      if (best.start > 0 && std::min(best.start, around.size() - best.start) < shortest_level)
        cuts.erase(cuts.begin() + static_cast<std::ptrdiff_t>(cut--));
    }
    drop_small(costs, cuts);
    return {cuts.begin() + 1, cuts.end() - 1};
  }

 private:
  /// The changes that are too large for any test to be needed, so a short history shows them too.
  static std::vector<std::size_t> leaps_in(std::span<const double> costs) {
    std::vector<std::size_t> cuts;
    for (std::size_t cut = 1; cut + 1 < costs.size(); ++cut) {
      const auto [low, high] =
          std::ranges::minmax(costs.first(cut).last(std::min(cut, shortest_level)));
      const auto [next_low, next_high] =
          std::ranges::minmax(costs.subspan(cut, std::min(costs.size() - cut, shortest_level)));
      if (std::max(next_low - high, low - next_high) > std::log(beyond_noise)) cuts.push_back(cut);
    }
    return cuts;
  }

  static double shift_at(std::span<const double> costs, std::span<const std::size_t> cuts,
                         std::size_t cut) {
    return shift_between(costs.first(cuts[cut]).subspan(cuts[cut - 1]),
                         costs.first(cuts[cut + 1]).subspan(cuts[cut]));
  }

  /// The smallest goes first, so that a slow drift is left as a few changes that count.
  void drop_small(std::span<const double> costs, std::vector<std::size_t>& cuts) const {
    while (cuts.size() > 2) {
      std::pair<double, std::size_t> least{HUGE_VAL, 0};
      for (std::size_t cut = 1; cut + 1 < cuts.size(); ++cut)
        least = std::min(least, {std::abs(shift_at(costs, cuts, cut)), cut});
      if (least.first > least_shift_) return;
      cuts.erase(cuts.begin() + static_cast<std::ptrdiff_t>(least.second));
    }
  }

  std::vector<std::size_t> cuts_within(const CostSeries& series, std::size_t begin,
                                       std::size_t end) {
    if (end - begin < 2 * shortest_level) return {};
    const std::span costs = std::span(series.costs).first(end).subspan(begin);
    for (const Scoring scoring : {by_cost, by_rank}) {
      const Division best = best_division(scores_of(costs, scoring, least_shift_));
      if (best.start == 0) continue;
      const double shift =
          shift_between(costs.first(best.start), costs.first(best.end).subspan(best.start));
      // Half will do, since a level may hold further changes. `drop_small` has the last word.
      if (std::abs(shift) <= least_shift_ / 2 || is_habit(costs, best, shift)) continue;
      Chance& chance = chance_within(series.occasions[begin], series.occasions[end - 1], scoring);
      // Chance sorts eight figures into two halves in 2.9% of orders, so few figures get more room.
      const bool is_sure = scoring == by_cost && costs.size() <= 14
                               ? chance.is_beyond(best.evidence, costs.size() <= 10 ? 70 : 35, 2000)
                               : chance.is_beyond(best.evidence, 3, 400);
      if (!is_sure) continue;
      if (best.end == costs.size()) return {begin + best.start};
      return {begin + best.start, begin + best.end};
    }
    return {};
  }

  Chance& chance_within(std::size_t first, std::size_t last, Scoring scoring) {
    // Each holds the scores of all series, so only those of the latest ranges are kept.
    constexpr std::size_t most_kept = 64;
    const std::tuple range{first, last, scoring};
    if (chances_.size() >= most_kept && !chances_.contains(range)) chances_.clear();
    return chances_.try_emplace(range, all_, first, last, scoring, least_shift_).first->second;
  }

  std::span<const CostSeries> all_;
  double least_shift_;
  std::map<std::tuple<std::size_t, std::size_t, Scoring>, Chance> chances_;
};

}  // namespace

double shift_between(std::span<const double> before, std::span<const double> after) {
  // Evenly spaced quantiles stand in for a long side.
  const auto few_of = [](std::span<const double> costs) {
    constexpr std::size_t most = 40;
    Values sorted(costs.begin(), costs.end());
    std::ranges::sort(sorted);
    Values few(std::min(most, sorted.size()));
    for (std::size_t index = 0; index < few.size(); ++index)
      few[index] = sorted[(2 * index + 1) * sorted.size() / (2 * few.size())];
    return few;
  };
  Values differences;
  const Values later = few_of(after);
  for (const double earlier : few_of(before)) {
    for (const double cost : later) differences.push_back(cost - earlier);
  }
  return median(differences);
}

std::vector<std::vector<std::size_t>> find_changes(std::span<const CostSeries> all,
                                                   double least_shift) {
  ChangeFinder finder(all, least_shift);
  std::vector<std::vector<std::size_t>> changes;
  for (const CostSeries& series : all) changes.push_back(finder.changes_in(series));
  return changes;
}

}  // namespace wirelap
