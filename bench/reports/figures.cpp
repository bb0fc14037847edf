#include "reports/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <wirelap/text/units.hpp>

#include "plan/row_series.hpp"
#include "reports/heat_maps.hpp"

namespace wirelap::html {
namespace {

constexpr std::size_t most_ranks_shown = 64;

using AllSeries = std::vector<detail::RowSeries>;

/// An empty curve for each series and mode, paired with its rows. Both modes share a colour.
std::vector<std::pair<Curve, std::vector<const Row*>>> empty_curves(const AllSeries& all) {
  std::vector<std::pair<Curve, std::vector<const Row*>>> found;
  for (std::size_t colour = 0; colour < all.size(); ++colour) {
    for (const auto& [name, rows] : split_modes({all[colour]}))
      found.emplace_back(Curve{name, colour, rows.front()->key.mode == Mode::nonblocking}, rows);
  }
  return found;
}

std::string curves(const AllSeries& all, const Chart& chart, Rows switches) {
  Plot plot{chart.caption, "bytes", ""};
  for (auto& [curve, series] : empty_curves(all)) {
    for (const Row* row : series) {
      const Metric* m = row->metric(chart.metric);
      if (m == nullptr || m->value.value_or(0) <= 0 || row->key.bytes.value_or(0) == 0) continue;
      const auto shown = [&](double value) { return in_table_unit(value, m->unit); };
      plot.y_label = table_unit(m->unit);
      // A logarithmic axis would squeeze the plateau, which is what people read off a bandwidth.
      plot.logarithmic = m->unit != "B/s";
      curve.points.push_back({static_cast<double>(*row->key.bytes), shown(*m->value)});
      if (m->ci) curve.points.back().band = {shown(m->ci->low), shown(m->ci->high)};
    }
    const CaseKey& own = series.front()->key;
    for (const Row* row : switches) {
      if (row->key.op == own.op && row->key.backend == own.backend && row->key.mode == own.mode)
        plot.switches.insert({row->key.bytes.value_or(0), curve.colour});
    }
    std::ranges::sort(curve.points, {}, &Point::x);
    if (!curve.points.empty()) plot.curves.push_back(std::move(curve));
  }
  return draw(plot);
}

std::string fits(const AllSeries& all, const Chart& chart) {
  Plot plot{chart.caption, chart.x_label, "us", false, false};
  for (auto& [line, series] : empty_curves(all)) {
    Curve dots = line;
    dots.kind = Curve::cloud;
    line.kind = Curve::line;
    double last = 0;
    for (const Row* row : series) {
      const double x = chart.x(*row).value_or(NAN);
      if (std::isnan(x) || !row->value(chart.metric)) continue;
      dots.points.push_back({x, 1e6 * row->value(chart.metric).value_or(0)});
      last = std::max(last, x);
    }
    for (const Row* row : series) {
      if (const std::optional<Chart::Line> fit = chart.fit(*row))
        line.points = {{0, 1e6 * fit->intercept},
                       {last, 1e6 * (fit->slope * last + fit->intercept)}};
    }
    plot.curves.push_back(std::move(dots));
    plot.curves.push_back(std::move(line));
  }
  return draw(plot);
}

std::string heat_maps(const AllSeries& all, const Chart& chart) {
  std::vector<std::pair<std::string, const Row*>> cells;
  for (const auto& [name, series] : split_modes(all)) {
    for (const Row* row : series) cells.emplace_back(name, row);
  }
  const auto detail_of = [&](const auto& cell) {
    return chart.detail ? chart.detail(*cell.second) : "";
  };
  std::string html;
  for (const auto& alike : grouped(cells, detail_of)) {
    HeatMaps maps(chart.corner, chart.square);
    const std::string caption = chart.caption + detail_of(alike.front()) + ", ";
    for (const auto& [name, row] : alike) {
      if (const Metric* metric = row->metric(chart.metric))
        maps.add(caption + name, chart.down(*row), chart.across(*row), *metric,
                 chart.is_marked && chart.is_marked(*row));
    }
    html += maps.draw();
  }
  return html;
}

/// Draws each rank's figure at the smallest and largest size; in a large job, only the slowest's.
std::string ranks(const AllSeries& all, const Chart& chart) {
  std::map<std::optional<std::uint64_t>, std::vector<std::pair<std::string, const Row*>>> by_size;
  for (const auto& [name, rows] : split_modes(all)) {
    for (const Row* row : rows) by_size[row->key.bytes].emplace_back(name, row);
  }
  std::string html;
  for (const auto& [bytes, alike] : by_size) {
    if (bytes != by_size.begin()->first && bytes != by_size.rbegin()->first) continue;
    HeatMaps map("rank", false);
    const std::string caption =
        chart.caption + (bytes ? " at " + format_size(*bytes) + " bytes" : "");
    for (const auto& [name, row] : alike) {
      std::vector<std::pair<const Metric*, int>> times;
      for (const RankMetrics& own : row->per_rank) {
        if (own.metrics.contains(chart.metric))
          times.emplace_back(&own.metrics.at(chart.metric), own.rank);
      }
      if (times.size() > most_ranks_shown) {
        std::ranges::sort(times, std::greater(),
                          [](const auto& time) { return time.first->value; });
        times.resize(most_ranks_shown / 4);
      }
      for (const auto& [metric, rank] : times)
        map.add(caption, std::to_string(rank), name, *metric);
    }
    html += map.draw();
  }
  return html;
}

}  // namespace

std::string figures_of(const Section& section, Rows switches) {
  std::string html;
  for (const Chart& chart : section.view->charts) {
    const AllSeries series = section.series_where(chart.takes);
    if (chart.kind == Chart::curves) html += curves(series, chart, switches);
    if (chart.kind == Chart::fits) html += fits(series, chart);
    if (chart.kind == Chart::heat_map) html += heat_maps(series, chart);
    if (chart.kind == Chart::ranks) html += ranks(series, chart);
  }
  return html;
}

}  // namespace wirelap::html
