#pragma once

// A table, before it is printed as text or as HTML.

#include <optional>
#include <set>
#include <string>
#include <vector>
#include <wirelap/results/row.hpp>

namespace wirelap {

/// The colour of a verdict on an HTML page. The values are ordered: later ones are worse.
enum class Tone : unsigned char { plain, good, doubtful, bad };

/// A chart beside a table on a page: each line's value and interval, on one scale.
struct Bars {
  struct Bar {
    std::optional<double> value;
    std::optional<Interval> interval;
  };

  std::vector<Bar> bars{};
  std::vector<double> bounds{};  ///< Where solid lines cross all bars.
  std::vector<double> guides{};  ///< Where dashed lines cross all bars.
  std::string unit{};
  double scale = 1;          ///< The size of `unit` in base units: 1e-6 for "us".
  bool logarithmic = false;  ///< If false, the scale includes 0, unless the values lie far apart.
};

/// Text in columns. Neighbouring columns with one `group` stay together under that heading.
struct Grid {
  struct Column {
    std::string group{};
    std::string heading{};
    std::vector<std::string> cells{};
    bool left = false;
    bool has_intervals = false;      ///< In each cell, an interval may follow the first space.
    std::set<std::size_t> failed{};  ///< The lines whose cell stands for a row that failed.
    std::vector<Tone> tones{};       ///< One for each cell, where the cells are verdicts.
  };

  /// An empty grid whose first and last columns are left-aligned for words; the rest hold figures.
  static Grid with_headings(std::string caption, const std::vector<std::string>& headings);
  /// `tone` colours the line's last cell.
  void add_line(const std::vector<std::string>& cells, Tone tone = Tone::plain);
  [[nodiscard]] std::size_t lines() const { return columns.front().cells.size(); }

  std::string caption;
  std::vector<Column> columns;  ///< The first holds the lines' labels.
  std::vector<Tone> tones{};    ///< One tone for each call of `add_line`.
  std::optional<Bars> bars{};
  std::string key{};     ///< Explains the headings. `key_to` prints it with `ratios` and `figures`.
  std::string ratios{};  ///< Says whether the ratios are of times or of bandwidths.
  std::string figures = "Medians, ± their 95% interval.";  ///< Says what the figures are.
};

}  // namespace wirelap
