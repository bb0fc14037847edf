#pragma once

// How a test's rows are laid out. The printers know no benchmark; each test supplies its view.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include <wirelap/results/row.hpp>

namespace wirelap {

enum class Shown : unsigned char { value, with_interval, percent };

/// One metric of one mode. It is repeated for each back end, and left out where it is empty.
struct Column {
  std::string heading;
  std::string metric;
  Mode mode = Mode::blocking;
  Shown shown = Shown::value;
};

/// One table of a section. Times are shown in us, bandwidths in MB/s and rates in millions.
struct Panel {
  std::string caption;
  std::vector<Column> columns;
  /// Which rows belong here; all do by default.
  std::function<bool(const Row&)> takes{};
};

/// A picture of a section, for HTML.
struct Chart {
  enum Kind : unsigned char {
    curves,    ///< `metric` over the size, log-log, with interval bands.
    fits,      ///< `metric` over the param `h`, with the lines of the metrics `g` and `l`.
    heat_map,  ///< `metric` by `down` and `across`.
    ranks,     ///< Each rank's `metric`.
  };
  using Label = std::function<std::string(const Row&)>;

  Kind kind = curves;
  std::string caption;
  std::string metric;
  std::function<bool(const Row&)> takes{};
  std::string corner{};
  Label down{};
  Label across{};
  Label detail{};  ///< Continues the caption; each value gets a map of its own.
};

using Rows = std::span<const Row* const>;

/// Rows with the same operation and params form a section, but for what `line` tells apart.
struct View {
  std::vector<Panel> panels{};
  std::vector<Chart> charts{};
  std::string axis = "bytes";
  /// The label of a row's line; its size by default.
  std::function<std::string(const Row&)> line{};
  std::vector<std::string> line_params{};
  bool line_names_op = false;
  /// Keys of `resolved` to show under a section.
  std::vector<std::string> noted{};
  /// Sentences on what a section's figures support.
  std::function<std::vector<std::string>(Rows)> findings{};
};

/// `metric` in both modes with its interval, followed by the paired time ratios.
std::vector<Column> side_by_side(const std::string& metric);

/// The back end, and the algorithm where one was asked for: what a group of columns stands for.
std::string series_of(const Row& row);

/// The rows of each series, in order of first appearance.
std::vector<std::vector<const Row*>> by_series(Rows rows);

}  // namespace wirelap
