#include "present/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <wirelap/text/units.hpp>

#include "text/escape.hpp"

namespace wirelap::html {
namespace {

constexpr std::size_t most_ranks_shown = 64;

using AllSeries = std::vector<detail::RowSeries>;

/// An empty curve for each series and mode, beside its rows. A series has one colour in both modes.
std::vector<std::pair<Curve, std::vector<const Row*>>> empty_curves(const AllSeries& all) {
  std::vector<std::pair<Curve, std::vector<const Row*>>> found;
  for (std::size_t colour = 0; colour < all.size(); ++colour) {
    for (const auto& [name, rows] : split_modes({all[colour]}))
      found.emplace_back(Curve{name, colour, rows.front()->key.mode == Mode::nonblocking}, rows);
  }
  return found;
}

std::string curves(const AllSeries& all, const Chart& chart) {
  Plot plot{chart.caption, "bytes", ""};
  for (auto& [curve, series] : empty_curves(all)) {
    for (const Row* row : series) {
      const Metric* m = row->metric(chart.metric);
      if (m == nullptr || m->value.value_or(0) <= 0 || row->key.bytes.value_or(0) == 0) continue;
      const auto shown = [&](double value) { return in_table_unit(value, m->unit); };
      plot.y_label = table_unit(m->unit);
      curve.points.push_back({static_cast<double>(*row->key.bytes), shown(*m->value)});
      if (m->ci) curve.points.back().band = {shown(m->ci->low), shown(m->ci->high)};
    }
    std::ranges::sort(curve.points, {}, &Point::x);
    if (!curve.points.empty()) plot.curves.push_back(std::move(curve));
  }
  return draw(plot);
}

std::string fits(const AllSeries& all, const Chart& chart) {
  Plot plot{chart.caption, chart.x_label, "us", false};
  for (auto& [line, series] : empty_curves(all)) {
    Curve dots = line;
    dots.joined = false;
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

/// Figures in a table, shaded from white to blue, so that order survives any eye and any printer.
class HeatMap {
 public:
  void add(const std::string& down, const std::string& across, const Metric& metric) {
    cells_[{index(downs_, down), index(acrosses_, across)}] = metric.value;
    unit_ = metric.unit;
    most_ = std::max(most_, metric.value.value_or(0));
  }

  [[nodiscard]] std::string draw(const std::string& caption, const std::string& corner) const {
    // A sparse map would grow with the square of its cells.
    if (cells_.empty() || downs_.size() * acrosses_.size() > 8 * cells_.size() + 1000) return "";
    const bool share = unit_ == "1";
    std::string html =
        fmt::format(R"(<figure{}><figcaption>{}, in {}</figcaption><table class="heat"><tr><th>{})",
                    acrosses_.size() > 8 ? R"( class="wide")" : "", escaped(caption),
                    share ? "%" : table_unit(unit_), escaped(corner));
    for (const std::string& across : in_order(acrosses_)) html += "<th>" + escaped(across);
    for (std::size_t down = 0; const std::string& name : in_order(downs_)) {
      html += "<tr><th>" + escaped(name);
      for (std::size_t across = 0; across < acrosses_.size(); ++across)
        html += cell({down, across}, share);
      ++down;
    }
    return html + "</table></figure>\n";
  }

 private:
  using Names = std::map<std::string, std::size_t>;

  static std::size_t index(Names& names, const std::string& name) {
    return names.try_emplace(name, names.size()).first->second;
  }
  static std::vector<std::string> in_order(const Names& names) {
    std::vector<std::string> ordered(names.size());
    for (const auto& [name, place] : names) ordered[place] = name;
    return ordered;
  }

  [[nodiscard]] std::string cell(std::pair<std::size_t, std::size_t> place, bool share) const {
    const auto found = cells_.find(place);
    if (found == cells_.end()) return "<td>";
    if (!found->second) return "<td>n/m";
    const double value = *found->second;
    const double depth = std::clamp(share || most_ <= 0 ? value : value / most_, 0.0, 1.0);
    return fmt::format(R"(<td style="background:hsl(205 80% {:.0f}%){}">{})", 97 - 65 * depth,
                       depth > 0.7 ? ";color:#fff" : "",
                       share ? std::to_string(std::lround(100 * value))
                             : format_number(in_table_unit(value, unit_)));
  }

  Names downs_, acrosses_;
  std::map<std::pair<std::size_t, std::size_t>, std::optional<double>> cells_;
  std::string unit_;
  double most_ = 0;
};

std::string heat_maps(const AllSeries& all, const Chart& chart) {
  const auto detail_of = [&](const Row* row) { return chart.detail ? chart.detail(*row) : ""; };
  // By detail, so that the maps which people compare stand together.
  std::vector<std::pair<std::string, std::string>> maps;
  for (const auto& [name, series] : split_modes(all)) {
    for (const auto& rows : grouped(series, detail_of)) {
      HeatMap map;
      for (const Row* row : rows) {
        if (const Metric* metric = row->metric(chart.metric))
          map.add(chart.down(*row), chart.across(*row), *metric);
      }
      const std::string detail = detail_of(rows.front());
      maps.emplace_back(detail, map.draw(chart.caption + detail + ", " + name, chart.corner));
    }
  }
  std::string html;
  for (const auto& alike : grouped(maps, [](const auto& map) { return map.first; })) {
    for (const auto& map : alike) html += map.second;
  }
  return html;
}

/// At the smallest and the largest size; in a large job, the slowest ranks only.
std::string ranks(const AllSeries& all, const Chart& chart) {
  std::map<std::optional<std::uint64_t>, std::vector<std::pair<std::string, const Row*>>> by_size;
  for (const auto& [name, rows] : split_modes(all)) {
    for (const Row* row : rows) by_size[row->key.bytes].emplace_back(name, row);
  }
  std::string html;
  for (const auto& [bytes, alike] : by_size) {
    if (bytes != by_size.begin()->first && bytes != by_size.rbegin()->first) continue;
    HeatMap map;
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
      for (const auto& [metric, rank] : times) map.add(std::to_string(rank), name, *metric);
    }
    html +=
        map.draw(chart.caption + (bytes ? " at " + format_size(*bytes) + " bytes" : ""), "rank");
  }
  return html;
}

}  // namespace

std::string figures_of(const Section& section) {
  std::string html;
  for (const Chart& chart : section.view->charts) {
    constexpr std::array painters{curves, fits, heat_maps, ranks};
    html +=
        painters.at(static_cast<std::size_t>(chart.kind))(section.series_where(chart.takes), chart);
  }
  return html;
}

}  // namespace wirelap::html
