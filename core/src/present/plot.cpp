#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <wirelap/text/units.hpp>

#include "present/figures.hpp"
#include "present/scale.hpp"
#include "text/escape.hpp"

namespace wirelap::html {
namespace {

/// Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                             "#e69f00", "#56b4e9", "#000000"};
constexpr double left = 58, right = 488, top = 10, bottom = 250;

std::string stroke_of(const Curve& curve) {
  return fmt::format(R"(stroke="{}" stroke-width="1.7" fill="none"{})",
                     colours[curve.colour % colours.size()],
                     curve.dashed ? R"( stroke-dasharray="5 3")" : "");
}

std::string marks_of(const Curve& curve, const Scale& x, const Scale& y) {
  const auto at = [&](double across, double up) {
    return fmt::format("{:.1f},{:.1f} ", x.place(across), y.place(up));
  };
  const char* colour = colours[curve.colour % colours.size()];
  std::string line, band, dots;
  for (const Point& point : curve.points) {
    line += at(point.x, point.y);
    band += at(point.x, point.band ? point.band->high : point.y);
    dots += "M" + at(point.x, point.y) + "h0";
  }
  std::for_each(curve.points.rbegin(), curve.points.rend(), [&](const Point& point) {
    band += at(point.x, point.band ? point.band->low : point.y);
  });
  if (!curve.joined)
    return fmt::format(
        R"(<path d="{}" stroke="{}" stroke-width="2.5" stroke-linecap="round" opacity=".4"/>)",
        dots, colour);
  return fmt::format(
      R"(<polygon class="band" points="{}" fill="{}" opacity=".16"/><polyline points="{}" {}/>)",
      band, colour, line, stroke_of(curve));
}

}  // namespace

std::string draw(const Plot& plot) {
  if (std::ranges::none_of(plot.curves, [](const Curve& curve) { return curve.points.size() > 1; }))
    return "";
  Scale x(left, right, plot.logarithmic);
  Scale y(bottom, top, plot.logarithmic);
  for (const Curve& curve : plot.curves) {
    for (const Point& point : curve.points) {
      x.include(point.x);
      y.include(point.y);
    }
  }
  std::string svg = fmt::format(
      R"(<figure><figcaption>{0}</figcaption><svg viewBox="0 0 500 290" role="img" aria-label="{0}">)",
      escaped(plot.caption));
  for (const double tick : x.ticks(true)) {
    svg += fmt::format(
        R"(<path class="rule" d="M{0:.1f},{1}V{2}"/><text x="{0:.1f}" y="{3}" text-anchor="middle">{4}</text>)",
        x.place(tick), top, bottom, bottom + 15,
        plot.logarithmic ? format_size(static_cast<std::uint64_t>(tick))
                         : fmt::format("{:g}", tick));
  }
  for (const double tick : y.ticks(false)) {
    svg += fmt::format(
        R"(<path class="rule" d="M{1},{0:.1f}H{2}"/><text x="{3}" y="{0:.1f}" dy="4" text-anchor="end">{4:g}</text>)",
        y.place(tick), left, right, left - 5, tick);
  }
  svg += fmt::format(
      R"x(<text x="273" y="285" text-anchor="middle">{}</text><text transform="translate(11 130)rotate(-90)" text-anchor="middle">{}</text>)x",
      escaped(plot.x_label), escaped(plot.y_label));
  std::string legend;
  for (const Curve& curve : plot.curves) {
    svg += marks_of(curve, x, y);
    if (!curve.joined) continue;
    legend +=
        fmt::format(R"(<span><svg width="24" height="8"><path d="M0,4H24" {}/></svg> {}</span> )",
                    stroke_of(curve), escaped(curve.name));
  }
  return svg + R"(</svg><p class="legend">)" + legend + "</p></figure>\n";
}

}  // namespace wirelap::html
