// Merges the rows of a case's random rings or pairings, called patterns, into one row.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/grouped.hpp"
#include "base/words.hpp"
#include "facts.hpp"
#include "parts/wording.hpp"
#include "results/declared_facts.hpp"
#include "results/mean.hpp"
#include "test.hpp"

namespace wirelap::detail::stress_test {
namespace {

std::vector<double> values_of(Rows patterns, const std::string& metric) {
  std::vector<double> values;
  for (const Row* row : patterns) values.push_back(row->value(metric).value_or(NAN));
  return values;
}

/// Returns the mean of the patterns' bandwidths, with an interval for the choice of patterns.
Metric average(std::vector<double> values, bool geometric) {
  Metric metric{.unit = "B/s", .better = Better::higher};
  for (double& value : values) value = geometric ? std::log(value) : value;
  const auto undo = [&](double value) {
    return geometric ? std::exp(value) : std::max(value, 0.0);
  };
  if (std::isnan(mean_of(values))) return metric;
  metric.value = undo(mean_of(values));
  if (values.size() < 2) return metric;
  const Interval interval = mean_interval(values);
  metric.ci = {undo(interval.low), undo(interval.high)};
  return metric;
}

/// Widens the interval of `metric` to that of a typical pattern. All patterns were sampled through
/// the same drift, so averaging them does not lessen it.
void widen_by_drift(Metric& metric, Rows patterns, const std::string& name) {
  std::vector<double> lows, highs;
  for (const Row* row : patterns) {
    const Metric* own = row->metric(name);
    if (own == nullptr || !own->ci || own->value.value_or(0) <= 0) return;
    lows.push_back(own->ci->low / own->value.value_or(0));
    highs.push_back(own->ci->high / own->value.value_or(0));
  }
  if (!metric.value) return;
  const Interval of_one{*metric.value * median(lows), *metric.value * median(highs)};
  metric.ci = hull_of(metric.ci.value_or(of_one), of_one);
}

/// A mark or a warning about one pattern's samples holds for the row if most patterns have it.
void merge_marks(Row& row, Rows patterns) {
  merge_facts(row.resolved, patterns, facts::of_rows);
  std::erase_if(row.warnings, is_about_samples);
  if (facts::precision_met.holds(row.resolved)) return;
  for (const Row* own : patterns) {
    for (const Warning& warning : own->warnings) {
      if (warning.code == WarningCode::missed_precision) add_once(row.warnings, warning);
    }
  }
}

Row merged(Rows patterns) {
  const Row& worst = *std::ranges::max(patterns, {}, [](const Row* own) { return own->status; });
  Row row = worst;
  pattern_number.clear(row.key);
  for (const auto& count : {facts::checked, facts::all_operations})
    count.set(row.resolved, total_of(count, patterns));
  if (row.status == Status::failed)
    row.reason = {fmt::format("in pattern {}: {}", pattern_number.of(worst), worst.reason),
                  worst.reason.code};
  if (row.status != Status::ok) return row;

  const bool is_ring = axes::partners.of(row) == axes::Partners::random_ring;
  for (auto& [name, metric] : row.metrics) {
    const std::vector<double> values = values_of(patterns, name);
    metric = metric.unit == "B/s" ? average(values, is_ring && row.key.bytes > 0)
                                  : summarize(values, metric.unit, metric.better);
    widen_by_drift(metric, patterns, name);
  }
  row.samples = values_of(patterns, "time");
  row.metrics["worst_time"] = {"s", Better::lower,
                               std::ranges::max(values_of(patterns, "worst_time"))};
  const auto [slowest, fastest] =
      std::ranges::minmax(patterns, {}, [](const Row* own) { return own->value(rank_bandwidth); });
  row.metrics[worst_pattern_bandwidth] = slowest->metrics.at(rank_bandwidth);
  row.metrics[best_pattern_bandwidth] = fastest->metrics.at(rank_bandwidth);
  facts::worst_pattern.set(row.resolved, pattern_number.of(*slowest));
  facts::patterns.set(row.resolved, patterns.size());
  facts::seed.set(row.resolved, axes::seed.of(row));
  std::vector<std::string> all_drawn;
  for (const Row* own : patterns) all_drawn.push_back(facts::drawn.text(own->resolved));
  if (facts::drawn.is_in(row.resolved)) facts::drawn.set(row.resolved, join(all_drawn, "/"));
  merge_marks(row, patterns);
  return row;
}

}  // namespace

void merge_patterns(std::vector<Row>& rows) {
  const std::vector<Row> measured = std::exchange(rows, {});
  std::vector<const Row*> all;
  for (const Row& row : measured) all.push_back(&row);
  const auto whole_case = [](const Row* row) {
    CaseKey key = row->key;
    pattern_number.clear(key);
    return key.text();
  };
  for (const auto& alike : grouped(all, whole_case))
    rows.push_back(pattern_number.find(*alike.front()) ? merged(alike) : *alike.front());
}

}  // namespace wirelap::detail::stress_test
