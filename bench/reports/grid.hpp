#pragma once

// A table, before it is printed as text or as HTML.

#include <optional>
#include <string>
#include <vector>
#include <wirelap/results/row.hpp>

namespace wirelap {

/// How a verdict looks on a page. Later ones are worse.
enum class Tone : unsigned char { plain, good, doubtful, bad };

/// A chart beside a table on a page: each line's value and interval, on one scale.
struct Bars {
  struct Bar {
    std::optional<double> value;
    std::optional<Interval> interval;
  };

  std::vector<Bar> bars{};
  std::vector<double> bounds{};  ///< Solid lines through all bars,
  std::vector<double> guides{};  ///< and dashed ones.
  std::string unit{};
  double scale = 1;          ///< Of that unit.
  bool logarithmic = false;  ///< Otherwise it starts at 0, unless the values lie far apart.
};

/// Text in columns. Neighbouring columns with one `group` stay together under that heading.
struct Grid {
  struct Column {
    std::string group{};
    std::string heading{};
    std::vector<std::string> cells{};
    bool left = false;
    bool has_intervals = false;  ///< In each cell, one may follow the first space.
  };

  /// Its first and last columns hold words, and the others figures.
  static Grid with_headings(std::string caption, const std::vector<std::string>& headings);
  /// The tone is that of its last cell.
  void add_line(const std::vector<std::string>& cells, Tone tone = Tone::plain);
  [[nodiscard]] std::size_t lines() const { return columns.front().cells.size(); }

  std::string caption;
  std::vector<Column> columns;  ///< The first holds the lines' labels.
  std::vector<Tone> tones{};    ///< Of the lines that `add_line` added.
  std::optional<Bars> bars{};
  std::string key{};                                       ///< What its headings mean.
  std::string ratios{};                                    ///< What its ratios are of, for its key.
  std::string figures = "Medians, ± their 95% interval.";  ///< What they are, likewise.
};

}  // namespace wirelap
