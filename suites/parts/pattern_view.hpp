#pragma once

// What the patterns' rows, tables and findings share.

#include <wirelap/suites/axes.hpp>
#include <wirelap/suites/facts.hpp>

#include "plan/row_series.hpp"

namespace wirelap::detail {

inline bool is_collective(const Row& row) { return facts::algorithm.is_in(row.resolved); }

/// Splits `rows` into a series for each back end, and for each algorithm where a back end has two.
std::vector<RowSeries> pattern_series(Rows rows);

/// The columns of `side_by_side`, and the ratios of the portable algorithm to the native one.
std::vector<Column> pattern_columns(const std::string& metric);

/// Returns `view` with what all patterns share: the series of `pattern_series`, the mean time of
/// imported rows, and the facts to show as notes, to which `own_notes` are added.
View pattern_view(View view, const std::vector<AnyFact>& own_notes = {});

/// Adds a table, a chart and a headline of bus bandwidth. The chart goes before the view's last.
View with_bus_bandwidth(View view);

/// Adds the tables of percentiles that `--tail` fills.
View with_percentiles(View view);

/// Sets `facts::slowest_rank` to the rank with the longest time.
void note_slowest_rank(Row& row);
/// Returns a sentence for each series in which the intervals of most rows show the same rank or
/// group to be the slowest.
std::vector<std::string> name_slowest_ranks(Rows rows);

/// Reports how the back ends and the modes compare, and where `metric` falls as the size grows.
std::vector<Answer> pattern_answers(Rows rows, const std::string& metric);

}  // namespace wirelap::detail
