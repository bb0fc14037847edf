#include "results/many_ranks.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <wirelap/results/facts.hpp>

namespace wirelap {
namespace {

/// The ranks that have the metric `name`, from its lowest value to its highest.
std::vector<const RankMetrics*> sorted_by(const std::vector<RankMetrics>& ranks,
                                          const std::string& name) {
  std::vector<std::pair<double, const RankMetrics*>> values;
  for (const RankMetrics& own : ranks) {
    const auto metric = own.metrics.find(name);
    if (metric != own.metrics.end() && metric->second.value)
      values.emplace_back(metric->second.value.value_or(0), &own);
  }
  std::ranges::sort(values);
  std::vector<const RankMetrics*> sorted;
  sorted.reserve(values.size());
  for (const auto& [value, own] : values) sorted.push_back(own);
  return sorted;
}

}  // namespace

void shorten_per_rank(Row& row) {
  if (std::ssize(row.per_rank) <= most_ranks_listed) return;
  constexpr std::size_t slowest_kept = 32;
  std::set<int> kept;
  for (const auto& [name, unused] : row.per_rank.front().metrics) {
    const std::vector<const RankMetrics*> sorted = sorted_by(row.per_rank, name);
    if (!sorted.empty()) kept.insert({sorted.front()->rank, sorted.back()->rank});
  }
  const std::vector<const RankMetrics*> by_time = sorted_by(row.per_rank, "time");
  for (const RankMetrics* own : std::span(by_time).last(std::min(slowest_kept, by_time.size())))
    kept.insert(own->rank);
  for (const auto& [name, share] : rank_quantiles) {
    if (by_time.empty()) break;
    const double place = std::round(share * static_cast<double>(by_time.size() - 1));
    const RankMetrics& own = *by_time[static_cast<std::size_t>(place)];
    row.metrics[name] = own.metrics.at("time");
    kept.insert(own.rank);
  }
  facts::ranks_timed.set(row.resolved, row.per_rank.size());
  std::erase_if(row.per_rank, [&](const RankMetrics& own) { return !kept.contains(own.rank); });
  row.per_rank.shrink_to_fit();
}

}  // namespace wirelap
