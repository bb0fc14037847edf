#include "verdicts/trend.hpp"

#include <algorithm>
#include <cmath>
#include <wirelap/results/facts.hpp>
#include <wirelap/results/statistics.hpp>

#include "verdicts/change_points.hpp"
#include "verdicts/contexts.hpp"

namespace wirelap {
namespace {

/// With fewer earlier figures, the latest is too often the first to meet a machine's slow level.
constexpr std::size_t fewest_earlier = 10;
/// A change is too young to be tested as a level for so many occasions.
constexpr std::size_t most_latest = 5;

CostSeries costs_of(const CaseHistory& own) {
  CostSeries series{own.occasions};
  for (const double figure : own.figures)
    series.costs.push_back(own.better == Better::higher ? -std::log(figure) : std::log(figure));
  return series;
}

std::span<const double> part_of(std::span<const double> all, const Level& level) {
  return all.first(level.end).subspan(level.begin);
}

CaseTrend levels_of(const CaseHistory& own, std::span<const double> costs,
                    std::vector<std::size_t> cuts, double least_shift) {
  CaseTrend trend{&own};
  cuts.push_back(costs.size());
  for (const std::size_t end : cuts) {
    Level level{trend.levels.empty() ? 0 : trend.levels.back().end, end};
    level.figure = median(part_of(own.figures, level));
    const auto shift_from = [&](const Level& earlier) {
      return shift_between(part_of(costs, earlier), part_of(costs, level));
    };
    if (!trend.levels.empty()) level.ratio = std::exp(shift_from(trend.levels.back()));
    if (std::ranges::none_of(trend.levels,
                             [&](auto& earlier) { return shift_from(earlier) > least_shift; })) {
      trend.worse_from.reset();
    } else if (!trend.worse_from) {
      trend.worse_from = trend.levels.size();
    }
    trend.levels.push_back(level);
  }
  return trend;
}

/// The costs of the case's last level without its `latest` few, the worst first.
std::vector<double> costs_before(std::span<const double> level, std::size_t latest) {
  std::vector<double> earlier(
      level.begin(), level.end() - static_cast<std::ptrdiff_t>(std::min(latest, level.size())));
  std::ranges::sort(earlier, std::greater());
  return earlier;
}

/// How far the `latest` few lie beyond all earlier costs of their level.
double excess_of(std::span<const double> level, std::size_t latest) {
  if (level.size() <= latest) return 0;
  return std::ranges::min(level.last(latest)) -
         std::ranges::max(level.first(level.size() - latest));
}

/// By how much so few figures have stood beyond all others of their case before. That is the bar
/// for the `latest` few, so the more cases there are, the higher it lies. One stall in a hundred
/// occasions is passed over. If most cases stand out at once, the middle case sets the bar.
double bar_for(std::span<const std::span<const double>> levels, std::size_t latest,
               double least_shift) {
  std::vector<double> gaps;
  std::size_t longest = 0;
  for (const std::span<const double> level : levels) {
    const std::vector<double> earlier = costs_before(level, latest);
    longest = std::max(longest, earlier.size());
    double& gap = gaps.emplace_back(0);
    for (std::size_t place = 1; place <= latest && place < earlier.size(); ++place)
      gap = std::max(gap, 1.25 * (earlier[place - 1] - earlier[place]));
  }
  std::ranges::sort(gaps, std::greater());
  const double usual = gaps[(gaps.size() - 1) / 2];
  const double highest = longest / 100 < gaps.size() ? gaps[longest / 100] : 0;
  const auto stands_out = [&](auto level) {
    return excess_of(level, latest) > least_shift + usual;
  };
  return 2 * std::ranges::count_if(levels, stands_out) > std::ssize(levels)
             ? std::min(usual, highest)
             : highest;
}

void judge_latest(std::span<const double> level, std::size_t latest, double bar, double least_shift,
                  CaseTrend& trend) {
  const std::vector<double> earlier = costs_before(level, latest);
  if (earlier.empty() || trend.latest == CaseTrend::worse) return;
  const double excess = excess_of(level, latest);
  const double spread = (earlier[earlier.size() / 4] - earlier[earlier.size() * 3 / 4]);
  const bool stands_out = excess > least_shift + std::max(bar, spread);
  if (excess > std::log(beyond_noise) || (stands_out && earlier.size() >= fewest_earlier)) {
    trend.latest = CaseTrend::worse;
  } else if (latest == 1 && earlier.back() - level.back() > std::log(beyond_noise)) {
    trend.latest = CaseTrend::better;
  } else if (stands_out) {
    trend.latest = CaseTrend::too_early;
  } else if (latest > 1) {
    return;
  }
  trend.latest_count = latest;
  trend.latest_ratio = std::exp(level.back() - median(earlier));
}

}  // namespace

bool Trend::passes() const {
  return damage.empty() && std::ranges::none_of(cases, &CaseTrend::is_worse);
}

Trend trend_of(const History& history, double threshold) {
  Trend trend{&history, threshold};
  const double least_shift = std::log1p(threshold);
  std::vector<CostSeries> all;
  std::ranges::transform(history.cases, std::back_inserter(all), costs_of);
  const std::vector<std::vector<std::size_t>> changes = find_changes(all, least_shift);
  std::vector<std::span<const double>> last_levels;
  for (std::size_t index = 0; index < all.size(); ++index) {
    trend.cases.push_back(
        levels_of(history.cases[index], all[index].costs, changes[index], least_shift));
    last_levels.push_back(part_of(all[index].costs, trend.cases.back().levels.back()));
  }
  for (std::size_t latest = 1; latest <= most_latest && !all.empty(); ++latest) {
    const double bar = bar_for(last_levels, latest, least_shift);
    for (std::size_t index = 0; index < all.size(); ++index)
      judge_latest(last_levels[index], latest, bar, least_shift, trend.cases[index]);
  }
  std::map<std::string, const Occasion*> latest_by_job;
  for (const Occasion& occasion : history.occasions) latest_by_job[occasion.job] = &occasion;
  for (const auto& [job, occasion] : latest_by_job) {
    for (const Damage& damage : occasion->damage)
      trend.damage.push_back({damage.kind, occasion->path.string() + ": " + damage.text});
  }
  std::ranges::stable_sort(trend.damage, {}, &Damage::kind);
  return trend;
}

std::vector<std::string> changes_of_context(const History& history, std::size_t before,
                                            std::size_t after) {
  std::vector<std::string> changes =
      differences_of(history.occasions[before].context, history.occasions[after].context);
  // The load differs every night.
  std::erase_if(changes, [](const std::string& change) {
    return change.starts_with(facts::run::load_average.name);
  });
  return changes;
}

}  // namespace wirelap
