#pragma once

// The charts of an HTML report: figures.cpp chooses their data, and plot.cpp draws it as SVG.

#include <set>
#include <string>

#include "reports/sections.hpp"

namespace wirelap::html {

/// The section's charts, each in a <figure>. `switches` are the rows, of any section, that mark a
/// change of protocol (`View::is_switch`).
std::string figures_of(const Section& section, Rows switches);

struct Point {
  double x = 0;
  double y = 0;
  std::optional<Interval> band{};
};

struct Curve {
  enum Kind : unsigned char {
    measured,  ///< Dots, joined where the next size is at most twice as large.
    cloud,     ///< Many faint points.
    dots,
    line,
  };

  std::string name{};
  std::size_t colour = 0;
  bool dashed = false;
  Kind kind = measured;
  std::vector<Point> points{};
};

struct Plot {
  /// A size where a series changes its protocol.
  struct Switch {
    std::uint64_t bytes = 0;
    std::size_t colour = 0;
    friend auto operator<=>(const Switch&, const Switch&) = default;
  };

  std::string caption;
  std::string x_label{};
  std::string y_label;
  bool over_sizes = true;   ///< The x axis holds message sizes, and is logarithmic.
  bool logarithmic = true;  ///< The y axis is logarithmic. Otherwise it starts at 0.
  std::vector<Curve> curves{};
  std::set<Switch> switches{};
  /// Places on the x axis, and their labels. A plot that has these has no legend.
  std::vector<std::pair<double, std::string>> x_ticks{};
};

/// Returns a <figure>, or an empty string if no curve has two points.
std::string draw(const Plot& plot);

}  // namespace wirelap::html
