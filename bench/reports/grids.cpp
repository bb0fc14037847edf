#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>
#include <wirelap/results/facts.hpp>
#include <wirelap/text/units.hpp>

#include "base/words.hpp"
#include "plan/row_series.hpp"
#include "reports/sections.hpp"
#include "results/imported.hpp"
#include "results/many_ranks.hpp"

namespace wirelap {
namespace {

double in_shown_unit(double value, const Metric& metric, Shown shown) {
  return shown == Shown::seconds ? value : in_table_unit(value, metric.unit);
}

std::string value_text(const Metric& metric, Shown shown) {
  if (!metric.value) return "n/m";
  if (shown == Shown::percent) {
    const double error =
        metric.ci ? std::max(*metric.value - metric.ci->low, metric.ci->high - *metric.value) : 0;
    const int decimals = metric.ci && error < 0.01 && std::abs(*metric.value) < 0.1 ? 1 : 0;
    // Adding 0.0 turns -0 into 0.
    const auto percent = [&](double share) {
      const double scale = std::pow(10, decimals);
      return fmt::format("{:.{}f}", std::round(100 * share * scale) / scale + 0.0, decimals);
    };
    return fmt::format("{}% {:>4}", percent(*metric.value), metric.ci ? "±" + percent(error) : "");
  }
  return format_number(in_shown_unit(*metric.value, metric, shown));
}

/// If the row's samples lie at a fast and a slow level, returns both as values of `metric`. Only
/// the time and the rates that follow from it have levels.
std::optional<Interval> levels_of(const Metric& metric, const Row& row) {
  const std::optional<double> time = row.value("time");
  const std::optional<double> fast = facts::fast_time.find(row.resolved);
  const std::optional<double> slow = facts::slow_time.find(row.resolved);
  if (!fast || !slow || !time) return std::nullopt;
  const Interval times{*fast, *slow};
  if (&metric == row.metric("time")) return times;
  if (!metric.unit.ends_with("/s") || !metric.value) return std::nullopt;
  return Interval{*metric.value * *time / times.high, *metric.value * *time / times.low};
}

std::string marks_of(const Row& row) {
  const bool missed = facts::precision_met.find(row.resolved) == false;
  const std::string marks = std::string(missed && !facts::drifted.holds(row.resolved) ? "*" : "") +
                            (facts::unsteady.holds(row.resolved) ? "!" : "");
  return marks.empty() ? " " : marks;
}

/// The interval and marks after a value. A wide interval is lopsided, so it is shown by its ends.
std::string interval_text(const Metric& metric, const Row& row, Shown shown) {
  constexpr double widest_as_percentage = 0.25;
  const auto ends = [&](Interval both, const char* between) {
    return format_number(in_shown_unit(both.low, metric, shown)) + between +
           format_number(in_shown_unit(both.high, metric, shown));
  };
  const double error = metric.relative_error().value_or(HUGE_VAL);
  std::string text;
  if (const std::optional<Interval> levels = levels_of(metric, row)) {
    text = ends(*levels, "|");
  } else if (error <= widest_as_percentage) {
    text = fmt::format("±{:.{}f}%", 100 * error, error < 0.0995 ? 1 : 0);
  } else if (metric.ci) {
    text = ends(*metric.ci, "..");
  }
  // A ratio gets no marks: they are about the row's time, whose drift paired samples cancel.
  return text + (metric.unit == "1" ? " " : marks_of(row));
}

/// A cell's value, and its interval where the column shows that.
struct Cell {
  std::string value{};
  std::string interval{};
  bool failed = false;
};

/// The cells as text, with all intervals padded to one width so that the values line up.
std::vector<std::string> lined_up(const std::vector<Cell>& cells) {
  std::size_t width = 6;
  for (const Cell& cell : cells) width = std::max(width, width_of(cell.interval));
  std::vector<std::string> texts;
  texts.reserve(cells.size());
  for (const Cell& cell : cells) {
    texts.push_back(cell.interval.empty()
                        ? cell.value
                        : fmt::format("{} {:>{}}", cell.value, cell.interval, width));
  }
  return texts;
}

bool is_ratio(const Column& column) {
  return column.metric.starts_with("vs_") && column.shown == Shown::value;
}

/// Whether the panel's figures are bandwidths or rates. Ratios of times are then shown inverted.
bool shows_speeds(const Panel& panel, Rows rows) {
  return !panel.columns.empty() && std::ranges::any_of(rows, [&](const Row* row) {
    const Metric* first = row->metric(panel.columns.front().metric);
    return first != nullptr && first->unit.ends_with("/s");
  });
}

Cell cell_of(const Row& row, const Column& column, bool leads, bool of_speeds) {
  if (row.status != Status::ok) {
    if (!leads) return {};
    return row.status == Status::failed ? Cell{.value = "FAILED", .failed = true} : Cell{"skipped"};
  }
  if (column.words) return {column.words(row)};
  const Metric* metric = row.metric(column.metric);
  if (metric == nullptr) return {};
  if (of_speeds && is_ratio(column) && metric->value) return {format_number(1 / *metric->value)};
  const std::string value = value_text(*metric, column.shown);
  if (column.shown == Shown::with_interval ||
      (column.shown == Shown::seconds && column.metric == "time"))
    return {value, interval_text(*metric, row, column.shown)};
  return {leads && facts::unsteady.holds(row.resolved) ? value + "!" : value};
}

/// The panel's columns. One with `over_backend` is repeated for each family of back ends.
std::vector<Column> columns_of(const Section& section, const Panel& panel) {
  std::vector<std::string> families;
  for (const detail::RowSeries& series : section.series) add_once(families, family_in(series));
  std::vector<Column> columns;
  for (const Column& column : panel.columns) {
    for (const std::string& family : column.over_backend ? families : std::vector<std::string>(1))
      columns.push_back({column.heading + family, column.metric + family, column.mode, column.shown,
                         false, column.words});
  }
  return columns;
}

Grid grid_of(const Section& section, const Panel& panel, Rows rows) {
  Grid grid{
      .caption = panel.caption, .columns = {{.heading = section.view->axis}}, .key = panel.key};
  std::map<std::string, std::size_t> line_numbers;
  std::unordered_map<const Row*, std::size_t> line_of_row;
  for (const Row* row : rows) {
    const auto [line, is_new] =
        line_numbers.try_emplace(line_of(*section.view, *row), line_numbers.size());
    if (is_new) grid.columns.front().cells.push_back(line->first);
    line_of_row[row] = line->second;
  }
  if (!panel.figures.empty()) grid.figures = panel.figures;
  if (section.has_ranges)
    grid.figures = "Medians, ± their launches' range. Under six launches give no interval.";
  if (std::ranges::all_of(rows, [](const Row* row) { return imported::is(*row); })) {
    grid.key.clear();
    grid.figures =
        "The log's own figures. Several runs give medians and their range, and from six on an "
        "interval.";
  }
  const std::vector<Column> columns = columns_of(section, panel);
  const bool of_speeds = shows_speeds(panel, rows);
  for (const auto& series :
       section.series_where([&](const Row& row) { return line_of_row.contains(&row); })) {
    std::vector all_cells(columns.size(), std::vector<Cell>(line_numbers.size()));
    for (const Row* row : series.rows) {
      const std::size_t line = line_of_row[row];
      // A row that has no figures says so once, in the first column of its mode.
      bool leads = true;
      for (std::size_t index = 0; index < columns.size(); ++index) {
        if (row->key.mode != columns[index].mode) continue;
        all_cells[index][line] =
            cell_of(*row, columns[index], std::exchange(leads, false), of_speeds);
      }
    }
    for (std::size_t index = 0; const Column& column : columns) {
      const std::vector<Cell>& cells = all_cells[index++];
      if (std::ranges::all_of(cells, &std::string::empty, &Cell::value)) continue;
      grid.columns.push_back({series.name, column.heading, lined_up(cells), column.words != nullptr,
                              column.shown != Shown::value});
      for (std::size_t line = 0; line < cells.size(); ++line) {
        if (cells[line].failed) grid.columns.back().failed.insert(line);
      }
      if (!is_ratio(column)) continue;
      grid.ratios = of_speeds ? "Ratios here are of bandwidths, so above 1 is faster."
                              : "Ratios here are of times, so above 1 is slower.";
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

void Grid::add_line(const std::vector<std::string>& cells, Tone tone) {
  tones.push_back(tone);
  for (std::size_t column = 0; column < columns.size(); ++column)
    columns[column].cells.push_back(cells.at(column));
}

std::vector<std::string> key_to(const Grid& grid) {
  std::string shown;
  for (const Grid::Column& column : std::span(grid.columns).subspan(1))
    shown += column.heading + " " + join(column.cells, " ") + " ";
  std::vector<std::string> key{grid.figures};
  if (!grid.key.empty()) key.insert(key.begin(), grid.key);
  for (const auto& [sign, meaning] :
       {std::pair{"..", "a..b: the ends of a wide interval."},
        {"|", "a|b: the samples lie at these two levels."},
        {"*", "* missed the precision; sample for longer."},
        {"!", "! its passes disagree, so another launch may read far from it."},
        {"n/m", "n/m: not measurable."},
        {"b/", "b: blocking; nb: nonblocking; nb/b: nonblocking over blocking."},
        {"/host", "/host: over the same case in host memory."}}) {
    if (shown.find(sign) != std::string::npos) key.emplace_back(meaning);
  }
  if (!grid.ratios.empty()) key.push_back(grid.ratios);
  return key;
}

std::vector<Grid> grids_of(const Section& section) {
  std::vector<Grid> grids;
  // A failed or skipped row appears only in the first panel that takes it.
  std::set<const Row*> told;
  for (const Panel& panel : section.panels()) {
    std::vector<const Row*> rows;
    std::ranges::copy_if(section.rows, std::back_inserter(rows), [&](const Row* row) {
      return (!panel.takes || panel.takes(*row)) &&
             (row->status == Status::ok || told.insert(row).second);
    });
    // The section's notes give the reasons, and a table would add nothing to them.
    if (std::ranges::all_of(rows, [](const Row* row) { return row->status == Status::skipped; }))
      continue;
    const std::vector<detail::RowSeries> tables =
        panel.series_apart ? detail::split_series(rows, section.view->series_params)
                           : std::vector{detail::RowSeries{"", rows}};
    for (const detail::RowSeries& table : tables) {
      Grid grid = grid_of(section, panel, table.rows);
      if (grid.columns.size() > 1) grids.push_back(std::move(grid));
    }
  }
  return grids;
}

std::vector<Grid> rank_grids_of(const Section& section) {
  std::vector<Grid> grids;
  for (const auto& [name, rows] : split_modes(section.series)) {
    Grid grid{"each rank, " + name, {{.heading = section.view->axis}, {.heading = "rank"}}};
    std::map<std::string, Grid::Column> columns;
    for (const Row* row : rows) {
      if (facts::ranks_timed.is_in(row->resolved))
        grid.caption = "the outliers and quantiles among the ranks, " + name;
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
