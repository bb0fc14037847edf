#pragma once

// Results arranged for reading, whatever the medium.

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
  std::string subject;      ///< The title without its test, where that leaves an operation.
  std::string explanation;  ///< Of its test.
  const View* view = nullptr;
  std::vector<const Row*> rows;
  std::vector<detail::RowSeries> series;
  std::vector<Path> paths;
  std::vector<Answer> answers;  ///< With the view's findings.

  /// The view's. A plain view also gets one for each further metric, such as a fixture's counters.
  [[nodiscard]] std::vector<Panel> panels() const;

  /// The series with only the rows that `takes`, and without those that have none.
  [[nodiscard]] std::vector<detail::RowSeries> series_where(
      const std::function<bool(const Row&)>& takes) const;
};

/// Each series apart by mode, and named as in "NAME blocking".
std::vector<detail::RowSeries> split_modes(const std::vector<detail::RowSeries>& series);

/// In order of first appearance. A test that the registry lacks gets a plain view of `time`.
std::vector<Section> sections_of(const Results& results, const Registry& registry);

std::string line_of(const View& view, const Row& row);

/// A sentence for each sign that `grid` holds.
std::vector<std::string> key_to(const Grid& grid);

/// The section's panels that have anything to show.
std::vector<Grid> grids_of(const Section& section);
/// Every rank's figures, a grid for each series and mode.
std::vector<Grid> rank_grids_of(const Section& section);

/// The choices that the run made, and why rows failed, were skipped or lack a figure.
std::vector<std::string> notes_of(const Section& section);
/// Those of the notes that tell of failures.
std::vector<std::string> failures_of(const Section& section);

/// The value in the unit that tables use for its kind.
double in_table_unit(double value, std::string_view unit);
std::string table_unit(std::string_view unit);

}  // namespace wirelap
