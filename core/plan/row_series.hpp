#pragma once

#include <wirelap/results/view.hpp>

namespace wirelap::detail {

/// The rows that one group of columns, or one colour of a chart, stands for.
struct RowSeries {
  std::string name;  ///< The back end, and then the values of the params that tell series apart.
  std::vector<const Row*> rows;
};

/// The family of the series' back end: its name without a provider, params or a run.
inline std::string family_in(const RowSeries& series) {
  return series.name.substr(0, series.name.find_first_of(": "));
}

/// Splits `rows` by back end and by the values of `series_params`, in order of first appearance.
std::vector<RowSeries> split_series(Rows rows, const std::vector<std::string>& series_params = {});

}  // namespace wirelap::detail
