#include "patterns/view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "text/words.hpp"

namespace wirelap::detail {

std::vector<RowSeries> pattern_series(Rows rows) {
  return split_series(rows, {axes::algorithm.name});
}

std::vector<Column> pattern_columns(const std::string& metric) {
  std::vector<Column> columns = side_by_side(metric);
  columns.push_back({"b/native", "vs_native", Mode::blocking});
  columns.push_back({"nb/native", "vs_native", Mode::nonblocking});
  return columns;
}

View pattern_view(View view, const std::vector<std::string>& own_notes) {
  view.series_params = {axes::algorithm.name};
  view.noted = {"pairs",     "across_hosts", "idle_ranks",     "completion",
                "algorithm", "grid",         "bytes_per_call", "pages"};
  view.noted.insert(view.noted.begin() + 3, own_notes.begin(), own_notes.end());
  return view;
}

void note_slowest_rank(Row& row) {
  const auto time_of = [](const RankMetrics& own) { return own.metrics.at("time").value; };
  if (row.per_rank.empty()) return;
  row.resolved["slowest_rank"] = std::ranges::max_element(row.per_rank, {}, time_of)->rank;
}

std::vector<std::string> name_slowest_ranks(Rows rows) {
  std::vector<std::string> parts;
  for (const RowSeries& series : pattern_series(rows)) {
    std::map<std::string, int> counts;
    for (const Row* row : series.rows) {
      if (row->resolved.contains("slowest_rank")) ++counts[text_of(row->resolved, "slowest_rank")];
    }
    if (counts.empty()) continue;
    const auto& [rank, count] =
        *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
    parts.push_back(
        fmt::format("rank {} on {} ({} of {} rows)", rank, series.name, count, series.rows.size()));
  }
  if (parts.empty()) return {};
  return {"Slowest: " + join(parts) + "."};
}

}  // namespace wirelap::detail
