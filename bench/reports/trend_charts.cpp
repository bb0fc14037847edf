#include <algorithm>

#include "reports/figures.hpp"
#include "reports/trend_text.hpp"

namespace wirelap {

std::string charts_of(const Trend& trend, std::span<const CaseTrend* const> cases) {
  const std::time_t first = trend.history->occasions.front().time;
  const std::time_t span = trend.history->occasions.back().time - first;
  std::vector<std::pair<double, std::string>> days;
  // Whole days apart, and short of the right edge, which would cut a label off.
  constexpr std::time_t day = std::time_t{24} * 60 * 60;
  for (std::time_t tick = 0; tick <= span - span / 20; tick += (span / 5 / day + 1) * day)
    days.emplace_back(tick, day_of(first + tick));
  std::string html;
  for (const CaseTrend* own : cases) {
    const CaseHistory& history = *own->history;
    const auto point = [&](std::size_t index, double figure) {
      return html::Point{static_cast<double>(time_of(trend, *own, index) - first),
                         in_table_unit(figure, history.unit)};
    };
    html::Curve figures{.kind = html::Curve::dots};
    for (std::size_t index = 0; index < history.figures.size(); ++index)
      figures.points.push_back(point(index, history.figures[index]));
    html::Curve levels{.colour = own->is_worse() ? 1U : 2U, .kind = html::Curve::line};
    for (const Level& level : own->levels) {
      levels.points.push_back(point(level.begin, level.figure));
      levels.points.push_back(point(std::min(level.end, history.figures.size() - 1), level.figure));
    }
    const auto [least, most] = std::ranges::minmax(history.figures);
    html += html::draw({.caption = name_of(trend, *own) + ": " + verdict_on(trend, *own),
                        .y_label = history.metric + " in " + table_unit(history.unit),
                        .over_sizes = false,
                        .logarithmic = most > 8 * least,
                        .curves = {figures, levels},
                        .x_ticks = days});
  }
  if (html.empty()) return "";
  return "<p class=\"sub\">A dot is a launch, or the median of launches that were made together. "
         "The line is the median between lasting changes.</p>\n<div class=\"figures\">" +
         html + "</div>\n";
}

}  // namespace wirelap
