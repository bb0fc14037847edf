#include "parts/headlines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <wirelap/text/units.hpp>

#include "parts/wording.hpp"
#include "plan/row_series.hpp"

namespace wirelap::detail {
namespace {

using BySize = std::map<std::optional<std::uint64_t>, const Row*>;

BySize best_by_size(Rows rows, const std::string& metric) {
  BySize best;
  for (const Row* row : rows) {
    if (!row->value(metric)) continue;
    const Row*& own = best.try_emplace(row->key.bytes, row).first->second;
    own = surely_best(std::array{own, row}, metric);
  }
  return best;
}

std::string at_size_of(const Row& row) { return " at " + format_size(row.key.bytes.value_or(0)); }

/// Returns the sizes between which the bandwidth reaches half of the peak. In "8K..32K", the
/// intervals up to 8K lie wholly below half, and the one at 32K lies wholly above.
std::string half_of_peak(const BySize& by_size, const Row& peak) {
  const Interval whole = range_of(*peak.metric("bandwidth"));
  std::string below = "up to ";
  bool all_are_below = true;
  for (const auto& [bytes, row] : by_size) {
    const Interval own = range_of(*row->metric("bandwidth"));
    if (own.low >= whole.high / 2 || row == &peak) return below + format_size(bytes.value_or(0));
    all_are_below = all_are_below && own.high < whole.low / 2;
    if (all_are_below) below = format_size(bytes.value_or(0)) + "..";
  }
  return "n/m";
}

/// Whether a larger size may be faster still: no size up to half the largest has 80% of the peak.
bool still_rises(const BySize& by_size, const Row& peak) {
  const std::uint64_t half = by_size.rbegin()->first.value_or(0) / 2;
  return std::ranges::none_of(by_size, [&](const auto& size) {
    return size.first <= half &&
           size.second->value("bandwidth") >= 0.8 * peak.value("bandwidth").value_or(0);
  });
}

}  // namespace

const Row* surely_best(Rows rows, const std::string& metric) {
  const auto worth = [&](const Row* row) -> std::optional<double> {
    if (!row->value(metric)) return std::nullopt;
    const Metric& own = *row->metric(metric);
    return own.better == Better::higher ? range_of(own).low : -range_of(own).high;
  };
  const auto best = std::ranges::max_element(rows, {}, worth);
  return best != rows.end() && worth(*best) ? *best : nullptr;
}

std::vector<Headline> small_message_times(std::span<const RowSeries> all) {
  constexpr std::uint64_t usual = 8;
  std::vector<Headline> cells;
  for (const RowSeries& series : all) {
    const BySize by_size = best_by_size(series.rows, "time");
    if (by_size.empty()) continue;
    const Row& row = *(by_size.contains(usual) ? by_size.at(usual) : by_size.begin()->second);
    cells.push_back({series.name,
                     fmt::format("latency{}, us", row.key.bytes ? at_size_of(row) + " B" : ""),
                     figure_text(row, "time", 1e-6)});
  }
  return cells;
}

std::vector<Headline> peak_bandwidths(std::span<const RowSeries> all, const std::string& heading) {
  std::vector<Headline> cells;
  for (const RowSeries& series : all) {
    const BySize by_size = best_by_size(series.rows, "bandwidth");
    std::vector<const Row*> rows;
    for (const auto& [bytes, row] : by_size) rows.push_back(row);
    const Row* peak = surely_best(rows, "bandwidth");
    if (peak == nullptr) continue;
    const bool rises = still_rises(by_size, *peak);
    cells.push_back({series.name, heading,
                     figure_text(*peak, "bandwidth", 1e6) + (rises ? at_size_of(*peak) : "")});
    cells.push_back(
        {series.name, "half of it at", rises ? "no plateau" : half_of_peak(by_size, *peak)});
  }
  return cells;
}

std::vector<Headline> highest(std::span<const RowSeries> all, const std::string& metric,
                              const std::string& heading) {
  std::vector<Headline> cells;
  for (const RowSeries& series : all) {
    if (const Row* peak = surely_best(series.rows, metric)) {
      cells.push_back({series.name, heading, figure_text(*peak, metric, 1e6) + at_size_of(*peak)});
    }
  }
  return cells;
}

std::vector<Headline> peak_rates(std::span<const RowSeries> all) {
  constexpr std::uint64_t small = 64;
  std::vector<Headline> cells;
  for (const RowSeries& series : all) {
    const Row* peak = surely_best(series.rows, "rate");
    if (peak == nullptr) continue;
    const bool has_small_sizes = std::ranges::any_of(
        series.rows, [](const Row* row) { return row->key.bytes.value_or(0) <= small; });
    cells.push_back({series.name, "peak million/s",
                     figure_text(*peak, "rate", 1e6) + (has_small_sizes ? "" : at_size_of(*peak))});
  }
  return cells;
}

}  // namespace wirelap::detail
