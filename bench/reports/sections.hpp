#pragma once

// Results arranged for reading, as text or HTML. A section holds the rows that share tables; a
// series is those of its rows that form one group of columns, such as one back end's.

#include <map>
#include <string>
#include <vector>
#include <wirelap/plan/registry.hpp>

#include "base/grouped.hpp"
#include "plan/row_series.hpp"
#include "reports/formats.hpp"
#include "reports/grid.hpp"
#include "verdicts/paths.hpp"

namespace wirelap {

struct Section {
  std::string title;
  std::string subject;      ///< The title without its test, unless the lines name the operations.
  std::string explanation;  ///< The test's one-line summary.
  const View* view = nullptr;
  std::vector<const Row*> rows;
  std::vector<detail::RowSeries> series;
  std::vector<Path> paths;
  std::vector<Answer> answers;  ///< The view's findings, and then its answers.
  bool has_ranges = false;      ///< The figures are medians of too few launches for an interval.

  /// The view's panels. A test without a view also gets one for each further metric, such as a
  /// fixture's counters.
  [[nodiscard]] std::vector<Panel> panels() const;

  /// The series, with only the rows that `takes` accepts. A series left empty is dropped.
  [[nodiscard]] std::vector<detail::RowSeries> series_where(
      const std::function<bool(const Row&)>& takes) const;
};

/// Splits each series by mode, and names the parts as in "NAME blocking".
std::vector<detail::RowSeries> split_modes(const std::vector<detail::RowSeries>& series);

/// The sections, in order of first appearance. A test without a view gets a plain one of `time`.
std::vector<Section> sections_of(const Results& results, const Registry& registry);

std::string line_of(const View& view, const Row& row);

/// The key to `grid`: a sentence on its figures, and on each sign that it holds, such as "*".
std::vector<std::string> key_to(const Grid& grid);

/// A grid for each of the section's panels that has anything to show.
std::vector<Grid> grids_of(const Section& section);
/// Every rank's figures, a grid for each series and mode.
std::vector<Grid> rank_grids_of(const Section& section);

/// The choices that the run made, and why rows failed, were skipped or lack a figure.
std::vector<std::string> notes_of(const Section& section);
/// The part of `notes_of` that reports failed rows.
std::vector<std::string> failures_of(const Section& section);

/// Converts `value` from the base unit `unit` to `table_unit(unit)`, such as from "s" to "us".
double in_table_unit(double value, std::string_view unit);
std::string table_unit(std::string_view unit);

}  // namespace wirelap
