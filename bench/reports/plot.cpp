#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <wirelap/text/units.hpp>

#include "base/escape.hpp"
#include "reports/figures.hpp"
#include "reports/scale.hpp"

namespace wirelap::html {
namespace {

/// Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                             "#e69f00", "#56b4e9", "#000000"};
constexpr double left = 58, right = 488, top = 10, bottom = 250;

const char* colour_of(std::size_t index) { return colours[index % colours.size()]; }

std::string stroke_of(const Curve& curve) {
  return fmt::format(R"(stroke="{}" stroke-width="1.4" fill="none"{})", colour_of(curve.colour),
                     curve.dashed ? R"( stroke-dasharray="5 3")" : "");
}

/// `places` is an SVG path of zero-length lines, whose round caps are the dots. A dashed curve gets
/// hollow dots.
std::string dots_of(const Curve& curve, const std::string& places, double width) {
  const auto dots = [&](const char* colour, double across) {
    return fmt::format(R"(<path class="dots" d="{}" stroke="{}" stroke-width="{:.1f}"/>)", places,
                       colour, across);
  };
  if (curve.kind == Curve::line) return "";
  if (curve.kind == Curve::cloud)
    return R"(<g opacity=".4">)" + dots(colour_of(curve.colour), 2.5) + "</g>";
  if (!curve.dashed) return dots(colour_of(curve.colour), width + 1);
  return dots(colour_of(curve.colour), width) + dots("#fff", width / 2);
}

class Canvas {
 public:
  explicit Canvas(const Plot& plot)
      : plot_(plot), x_(left, right, plot.over_sizes), y_(bottom, top, plot.logarithmic) {
    for (const auto& [tick, label] : plot.x_ticks) x_.include(tick);
    for (const Curve& curve : plot.curves) {
      for (const Point& point : curve.points) {
        x_.include(point.x);
        y_.include(point.y);
        measured_.insert(point.x);
        // An interval widens the scale only so far, or one stall would flatten every curve.
        if (!point.band) continue;
        y_.include(std::min(point.band->high, 1.25 * point.y));
        y_.include(std::max(point.band->low, 0.8 * point.y));
      }
    }
  }

  [[nodiscard]] std::string axes() const {
    std::string svg;
    for (double free_from = 0; const auto& [tick, label] : x_ticks()) {
      if (x_.place(tick) < free_from) continue;
      free_from = x_.place(tick) + 28;
      svg += fmt::format(
          R"(<path class="rule" d="M{0:.1f},{1}V{2}"/><text x="{0:.1f}" y="{3}" text-anchor="middle">{4}</text>)",
          x_.place(tick), top, bottom, bottom + 15, label);
    }
    for (const double tick : y_.ticks(false)) {
      svg += fmt::format(
          R"(<path class="rule" d="M{1},{0:.1f}H{2}"/><text x="{3}" y="{0:.1f}" dy="4" text-anchor="end">{4:g}</text>)",
          y_.place(tick), left, right, left - 5, tick);
    }
    return svg +
           fmt::format(
               R"x(<text x="273" y="285" text-anchor="middle">{}</text><text transform="translate(11 130)rotate(-90)" text-anchor="middle">{}</text>)x",
               escaped(plot_.x_label), escaped(plot_.y_label));
  }

  /// Marks the protocol switches within the measured sizes. Their labels rotate over four heights.
  [[nodiscard]] std::string switches() const {
    std::string svg;
    for (int turn = 0; const auto& [bytes, colour] : plot_.switches) {
      const auto size = static_cast<double>(bytes);
      if (size <= *measured_.begin() || size > *measured_.rbegin()) continue;
      svg += fmt::format(
          R"(<path class="switch" d="M{0:.1f},{1}V{2}" stroke="{3}"/><text x="{0:.1f}" y="{4}" dx="-3" text-anchor="end" style="fill:{3}">{5}</text>)",
          x_.place(size), top, bottom, colour_of(colour), top + 10 + 12 * (turn++ % 4),
          format_size(bytes));
    }
    return svg;
  }

  [[nodiscard]] std::string marks_of(const Curve& curve) const {
    std::string svg;
    std::string places;
    for (auto first = curve.points.begin(); first != curve.points.end();) {
      // A line from 8 bytes to 1M would claim to know the sizes between.
      auto last = std::adjacent_find(first, curve.points.end(), [&](auto& one, auto& next) {
        return curve.kind == Curve::measured && next.x > 2 * one.x;
      });
      if (last != curve.points.end()) ++last;
      if (curve.kind == Curve::measured || curve.kind == Curve::line)
        svg += stretch_of(curve, {first, last});
      for (; first != last; ++first) places += "M" + at(first->x, first->y) + "h0";
    }
    return svg + dots_of(curve, places, measured_.size() > 30 ? 2.6 : 4.6);
  }

 private:
  [[nodiscard]] std::vector<std::pair<double, std::string>> x_ticks() const {
    std::vector<std::pair<double, std::string>> ticks = plot_.x_ticks;
    if (!ticks.empty()) return ticks;
    const bool few = plot_.over_sizes && measured_.size() <= 10;
    for (const double tick :
         few ? std::vector(measured_.begin(), measured_.end()) : x_.ticks(true)) {
      ticks.emplace_back(tick, plot_.over_sizes ? format_size(static_cast<std::uint64_t>(tick))
                                                : fmt::format("{:g}", tick));
    }
    return ticks;
  }

  [[nodiscard]] std::string at(double across, double up) const {
    return fmt::format("{:.1f},{:.1f} ", x_.place(across), y_.place(up));
  }

  /// Draws a line in a band of its intervals, or for a lone point its interval as a bar.
  [[nodiscard]] std::string stretch_of(const Curve& curve, std::span<const Point> points) const {
    std::string line;
    std::string band;
    for (const Point& point : points) {
      line += at(point.x, point.y);
      band += at(point.x, point.band ? point.band->high : point.y);
    }
    std::for_each(points.rbegin(), points.rend(), [&](const Point& point) {
      band += at(point.x, point.band ? point.band->low : point.y);
    });
    const char* colour = colour_of(curve.colour);
    if (points.size() == 1)
      return fmt::format(R"(<path class="bar" d="M{}" stroke="{}"/>)", band, colour);
    return fmt::format(R"(<polygon class="band" points="{}" fill="{}"/><polyline points="{}" {}/>)",
                       band, colour, line, stroke_of(curve));
  }

  const Plot& plot_;
  Scale x_, y_;
  std::set<double> measured_;
};

}  // namespace

std::string draw(const Plot& plot) {
  if (std::ranges::none_of(plot.curves, [](const Curve& curve) { return curve.points.size() > 1; }))
    return "";
  const Canvas canvas(plot);
  const std::string switches = canvas.switches();
  std::string svg = fmt::format(
      R"(<figure><figcaption>{0}</figcaption><svg viewBox="0 0 500 290" role="img" aria-label="{0}">{1}{2})",
      escaped(plot.caption), canvas.axes(), switches);
  std::string legend;
  for (const Curve& curve : plot.curves) {
    svg += canvas.marks_of(curve);
    if (curve.kind == Curve::cloud) continue;
    legend +=
        fmt::format(R"(<span><svg width="24" height="8"><path d="M0,4H24" {}/>{}</svg> {}</span> )",
                    stroke_of(curve), dots_of(curve, "M12,4h0", 4.6), escaped(curve.name));
  }
  if (!plot.x_ticks.empty()) return svg + "</svg></figure>\n";
  legend += plot.over_sizes
                ? "<br>Dots are measured medians, and shading the intervals of the tables."
                : "<br>Dots are measured medians, and lines are fitted to them.";
  if (!switches.empty()) legend += " An upright line is the first size of a new protocol.";
  return svg + R"(</svg><p class="legend">)" + legend + "</p></figure>\n";
}

}  // namespace wirelap::html
