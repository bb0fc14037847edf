#pragma once

// What the patterns' rows, tables and findings share.

#include <wirelap/suites/axes.hpp>
#include <wirelap/suites/facts.hpp>

#include "plan/row_series.hpp"

namespace wirelap::detail {

inline bool is_collective(const Row& row) { return facts::algorithm.is_in(row.resolved); }

/// A series for each back end, and for each algorithm where it has two.
std::vector<RowSeries> pattern_series(Rows rows);

/// `side_by_side`, and the portable algorithm over the native one.
std::vector<Column> pattern_columns(const std::string& metric);

/// `view`, with those series, and with the notes of every pattern and `own_notes`.
View pattern_view(View view, const std::vector<AnyFact>& own_notes = {});

/// `view`, with a table, a chart before its last, and a headline.
View with_bus_bandwidth(View view);

/// `view`, with the tables of `--tail`.
View with_percentiles(View view);

/// Records in `resolved` whose time a collective's is.
void note_slowest_rank(Row& row);
/// Only a rank or a group that the intervals show to be the slowest, in most of a series' rows.
std::vector<std::string> name_slowest_ranks(Rows rows);

/// How the back ends and the modes compare, and where `metric` falls with size.
std::vector<Answer> pattern_answers(Rows rows, const std::string& metric);

}  // namespace wirelap::detail
