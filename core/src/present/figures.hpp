#pragma once

#include <string>

#include "present/sections.hpp"

namespace wirelap::html {

/// The section's charts, each in a <figure>.
std::string figures_of(const Section& section);

struct Point {
  double x = 0;
  double y = 0;
  std::optional<Interval> band{};
};

struct Curve {
  std::string name;
  std::size_t colour = 0;
  bool dashed = false;
  bool joined = true;  ///< Otherwise only its points are drawn.
  std::vector<Point> points{};
};

struct Plot {
  std::string caption;
  std::string x_label;
  std::string y_label;
  bool logarithmic = true;  ///< On both axes, with sizes along x.
  std::vector<Curve> curves{};
};

/// Nothing unless some curve has two points.
std::string draw(const Plot& plot);

}  // namespace wirelap::html
