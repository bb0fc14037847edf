#include "parts/pattern_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <wirelap/suites/facts.hpp>

#include "parts/differences.hpp"
#include "parts/groups.hpp"
#include "parts/headlines.hpp"
#include "parts/wording.hpp"
#include "plan/row_series.hpp"
#include "results/imported.hpp"

namespace wirelap::detail {
namespace {

/// Returns the rank that the intervals show to be a collective's slowest. That takes three ranks or
/// more: of two, the slower merely has the longer part, such as a broadcast's receiver.
std::optional<int> surely_slowest_rank(const Row& row) {
  std::vector<std::pair<Interval, int>> times;
  for (const RankMetrics& own : row.per_rank) {
    const auto time = own.metrics.find("time");
    if (time == own.metrics.end() || !time->second.ci) return std::nullopt;
    times.emplace_back(range_of(time->second), own.rank);
  }
  return times.size() >= 3 && is_collective(row) ? standing_out(times) : std::nullopt;
}

/// Names the rank or group that stands out as slowest, as in "rank 3" or "group node7", if any.
std::string surely_slowest(const Row& row) {
  if (facts::group_stands_out.holds(row.resolved))
    return "group " + facts::slowest_group.text(row.resolved);
  const std::optional<int> rank = surely_slowest_rank(row);
  return rank ? fmt::format("rank {}", *rank) : "";
}

}  // namespace

std::vector<RowSeries> pattern_series(Rows rows) {
  return split_series(rows, {axes::of_algorithms.begin(), axes::of_algorithms.end()});
}

std::vector<Column> pattern_columns(const std::string& metric) {
  std::vector<Column> columns = side_by_side(metric);
  columns.push_back({"b/native", "vs_native", Mode::blocking});
  columns.push_back({"nb/native", "vs_native", Mode::nonblocking});
  return columns;
}

View pattern_view(View view, const std::vector<AnyFact>& own_notes) {
  // Show an imported row's mean over the ranks: that is the figure which people know from the log,
  // and it may be the row's only time.
  const auto has_own_mean = [](const Row& row) {
    return imported::is(row) && row.value("rank_mean_time") &&
           row.value("rank_mean_time") != row.value("time");
  };
  const char* mean = "mean time over the ranks";
  view.panels.insert(view.panels.begin(), {fmt::format("{} in us", mean),
                                           in_both_modes("rank_mean_time"), has_own_mean});
  view.charts.insert(view.charts.begin(), {Chart::curves, mean, "rank_mean_time", has_own_mean});
  view.series_params = {axes::of_algorithms.begin(), axes::of_algorithms.end()};
  view.noted = {facts::pairs,          facts::across_hosts,   facts::idle_ranks,
                facts::completion,     facts::algorithm,      facts::grid,
                facts::bytes_per_call, facts::pages,          facts::group_count,
                facts::group_ranks,    facts::untimed_groups, facts::slowest_group,
                facts::reduced_on};
  view.noted.insert(view.noted.begin() + 3, own_notes.begin(), own_notes.end());
  return view;
}

View with_bus_bandwidth(View view) {
  const auto has_it = [](const Row& row) { return row.metrics.contains("bus_bandwidth"); };
  view.panels.push_back({"bus bandwidth in MB/s", in_both_modes("bus_bandwidth"), has_it});
  view.charts.insert(view.charts.end() - 1, {Chart::curves, "bus bandwidth", "bus_bandwidth"});
  view.headlines = [others = view.headlines](Rows rows) {
    std::vector<Headline> cells = others(rows);
    std::ranges::move(highest(pattern_series(rows), "bus_bandwidth", "peak bus MB/s"),
                      std::back_inserter(cells));
    return cells;
  };
  return view;
}

View with_percentiles(View view) {
  for (const Mode mode : {Mode::blocking, Mode::nonblocking}) {
    Panel& tail = view.panels.emplace_back();
    tail.caption = "percentiles in us, " + std::string(name_of(mode));
    for (const auto& [name, share] : Sampling().percentiles)
      tail.columns.push_back({name, name, mode});
  }
  return view;
}

void note_slowest_rank(Row& row) {
  const auto time_of = [](const RankMetrics& own) { return own.metrics.at("time").value; };
  if (row.per_rank.empty()) return;
  facts::slowest_rank.set(row.resolved, std::ranges::max_element(row.per_rank, {}, time_of)->rank);
}

std::vector<std::string> name_slowest_ranks(Rows rows) {
  std::vector<std::string> sentences;
  for (const RowSeries& series : pattern_series(rows)) {
    std::map<std::string, std::size_t> counts;
    for (const Row* row : series.rows) ++counts[surely_slowest(*row)];
    for (const auto& [who, count] : counts) {
      if (who.empty() || 2 * count <= series.rows.size()) continue;
      sentences.push_back(
          fmt::format("On {}, {} takes over 10% longer than any other in {} of {} rows.",
                      series.name, who, count, series.rows.size()));
    }
  }
  return sentences;
}

std::vector<Answer> pattern_answers(Rows rows, const std::string& metric) {
  std::vector<RowSeries> series = pattern_series(rows);
  const auto forced = std::ranges::stable_partition(
      series, [](const RowSeries& own) { return !axes::mpi_algorithm.find(*own.rows.front()); });
  const std::vector<Answer> of_forced = compare_forced(forced, rows);
  series.erase(forced.begin(), forced.end());
  std::vector<Answer> answers = compare_series(series, rows);
  answers.insert(answers.end(), of_forced.begin(), of_forced.end());
  std::ranges::move(waiting_in_barrier(rows), std::back_inserter(answers));
  std::ranges::move(falls_with_size(series, metric), std::back_inserter(answers));
  return answers;
}

}  // namespace wirelap::detail
