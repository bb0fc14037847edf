#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <wirelap/text/units.hpp>

#include "present/sections.hpp"
#include "results/precision.hpp"
#include "text/words.hpp"

namespace wirelap {
namespace {

std::string value_text(const Metric& metric, Shown shown) {
  if (!metric.value) return "n/m";
  if (shown == Shown::percent) {
    const double error =
        metric.ci ? std::max(*metric.value - metric.ci->low, metric.ci->high - *metric.value) : 0;
    return fmt::format("{}% {:>3}", std::lround(100 * *metric.value),
                       metric.ci ? fmt::format("±{}", std::lround(100 * error)) : "");
  }
  return format_number(in_table_unit(*metric.value, metric.unit));
}

/// Of one width, so that the values before it line up.
std::string interval_text(const Metric& metric, const Row& row) {
  const char* mark = text_of(row.resolved, precision_met) == "false" ? "*" : " ";
  const std::optional<double> error = metric.relative_error();
  if (!error) return fmt::format("{:7}", mark);
  const double percent = std::min(100 * *error, 999.0);
  return fmt::format(" {:>5}{}", fmt::format("±{:.{}f}%", percent, percent < 9.95 ? 1 : 0), mark);
}

std::string cell_of(const Row& row, const Column& column, bool leads) {
  if (row.status != Status::ok) {
    if (!leads) return "";
    return std::string(row.status == Status::failed ? "FAILED" : "skipped");
  }
  const Metric* metric = row.metric(column.metric);
  if (metric == nullptr) return "";
  return value_text(*metric, column.shown) +
         (column.shown == Shown::with_interval ? interval_text(*metric, row) : "");
}

/// The panel's columns, with one for each of the section's back ends where it asks for that.
std::vector<Column> columns_of(const Section& section, const Panel& panel) {
  std::vector<std::string> families;
  for (const detail::RowSeries& series : section.series)
    add_once(families, series.name.substr(0, series.name.find_first_of(": ")));
  std::vector<Column> columns;
  for (const Column& column : panel.columns) {
    for (const std::string& family : column.over_backend ? families : std::vector<std::string>(1))
      columns.push_back(
          {column.heading + family, column.metric + family, column.mode, column.shown});
  }
  return columns;
}

/// A row without figures stands only in the first panel that takes it, which `told` keeps track of.
Grid grid_of(const Section& section, const Panel& panel, std::set<const Row*>& told) {
  std::vector<const Row*> rows;
  std::ranges::copy_if(section.rows, std::back_inserter(rows), [&](const Row* row) {
    return (!panel.takes || panel.takes(*row)) &&
           (row->status == Status::ok || told.insert(row).second);
  });
  Grid grid{panel.caption, {{.heading = section.view->axis}}};
  std::map<std::string, std::size_t> line_numbers;
  std::map<const Row*, std::size_t> line_of_row;
  for (const Row* row : rows) {
    const auto [line, is_new] =
        line_numbers.try_emplace(line_of(*section.view, *row), line_numbers.size());
    if (is_new) grid.columns.front().cells.push_back(line->first);
    line_of_row[row] = line->second;
  }
  const std::vector<Column> columns = columns_of(section, panel);
  for (const auto& series :
       section.series_where([&](const Row& row) { return line_of_row.contains(&row); })) {
    for (const Column& column : columns) {
      // A row that has no figures says so once, in the first column of its mode.
      const bool leads = &column == &*std::ranges::find(columns, column.mode, &Column::mode);
      std::vector<std::string> cells(line_numbers.size());
      for (const Row* row : series.rows) {
        if (row->key.mode == column.mode) cells[line_of_row[row]] = cell_of(*row, column, leads);
      }
      if (std::ranges::all_of(cells, &std::string::empty)) continue;
      grid.columns.push_back({series.name, column.heading, std::move(cells)});
    }
  }
  return grid;
}

}  // namespace

Grid Grid::with_headings(std::string caption, const std::vector<std::string>& headings) {
  Grid grid{std::move(caption), {}};
  for (const std::string& heading : headings) grid.columns.push_back({.heading = heading});
  grid.columns.front().left = grid.columns.back().left = true;
  return grid;
}

void Grid::add_line(const std::vector<std::string>& cells) {
  for (std::size_t column = 0; column < columns.size(); ++column)
    columns[column].cells.push_back(cells.at(column));
}

std::string legend_for(const std::string& tables) {
  std::string legend = "Medians, ± their 95% interval.";
  for (const auto& [sign, meaning] :
       {std::pair{"*", "* missed the precision; sample for longer."},
        {"n/m", "n/m: not measurable."},
        {"nb/", "Ratios are of time (b: blocking, nb: nonblocking), so above 1 is slower."}}) {
    if (tables.find(sign) != std::string::npos) legend += fmt::format(" {}", meaning);
  }
  return legend;
}

std::vector<Grid> grids_of(const Section& section) {
  std::vector<Grid> grids;
  std::set<const Row*> told;
  for (const Panel& panel : section.view->panels) {
    Grid grid = grid_of(section, panel, told);
    if (grid.columns.size() > 1) grids.push_back(std::move(grid));
  }
  return grids;
}

std::vector<Grid> rank_grids_of(const Section& section) {
  std::vector<Grid> grids;
  for (const auto& [name, rows] : split_modes(section.series)) {
    Grid grid{"each rank, " + name, {{.heading = section.view->axis}, {.heading = "rank"}}};
    std::map<std::string, Grid::Column> columns;
    for (const Row* row : rows) {
      for (const RankMetrics& own : row->per_rank) {
        grid.columns[0].cells.push_back(line_of(*section.view, *row));
        grid.columns[1].cells.push_back(std::to_string(own.rank));
        for (const auto& [metric_name, metric] : own.metrics) {
          Grid::Column& column = columns[metric_name];
          column.group = metric_name;
          column.heading = table_unit(metric.unit);
          column.cells.resize(grid.columns[0].cells.size());
          column.cells.back() = value_text(metric, Shown::value);
        }
      }
    }
    for (auto& [metric_name, column] : columns) {
      column.cells.resize(grid.columns[0].cells.size());
      grid.columns.push_back(std::move(column));
    }
    if (!columns.empty()) grids.push_back(std::move(grid));
  }
  return grids;
}

}  // namespace wirelap
