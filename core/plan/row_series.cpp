#include "plan/row_series.hpp"

#include <set>
#include <wirelap/plan/common_axes.hpp>

#include "base/grouped.hpp"

namespace wirelap {

std::vector<detail::RowSeries> detail::split_series(Rows rows,
                                                    const std::vector<std::string>& series_params) {
  // Rows that wait natively stand beside the blocking ones, unless rows that poll are there too.
  std::set<std::string> polling;
  for (const Row* row : rows) {
    if (row->key.mode != Mode::blocking && axes::wait.of(*row) == Wait::poll)
      polling.insert(row->key.backend);
  }
  const auto name_of_series = [&](const Row* row) {
    const Fields& params = row->key.params;
    std::string name = row->key.backend;
    for (const std::string& param : series_params) {
      if (params.contains(param)) name += " " + text_of(params, param);
    }
    if (axes::wait.of(*row) != Wait::poll && polling.contains(row->key.backend))
      name += " wait=" + text_of(params, axes::wait.name);
    return name;
  };
  std::vector<RowSeries> all;
  for (std::vector<const Row*>& alike : grouped(rows, name_of_series))
    all.push_back({name_of_series(alike.front()), std::move(alike)});
  return all;
}

}  // namespace wirelap
