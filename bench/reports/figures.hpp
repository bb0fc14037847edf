#pragma once

#include <set>
#include <string>

#include "reports/sections.hpp"

namespace wirelap::html {

/// The section's charts, each in a <figure>. `switches` are the rows, of any section, that
/// `View::is_switch`.
std::string figures_of(const Section& section, Rows switches);

struct Point {
  double x = 0;
  double y = 0;
  std::optional<Interval> band{};
};

struct Curve {
  enum Kind : unsigned char {
    measured,  ///< Marked points, which are joined where no size between them was left out.
    cloud,     ///< Many faint points.
    line,
  };

  std::string name;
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
  std::string x_label;
  std::string y_label;
  bool over_sizes = true;   ///< Which are spaced logarithmically.
  bool logarithmic = true;  ///< Upwards. Otherwise it starts at 0.
  std::vector<Curve> curves{};
  std::set<Switch> switches{};
};

/// Nothing unless some curve has two points.
std::string draw(const Plot& plot);

}  // namespace wirelap::html
