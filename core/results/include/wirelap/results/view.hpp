#pragma once

// How a test's rows are laid out. The printers know no benchmark; each test supplies its view.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include <wirelap/results/fact.hpp>
#include <wirelap/results/row.hpp>

namespace wirelap {

/// `seconds` is for a time that is too long to show in us. Only the metric `time` then has its
/// interval.
enum class Shown : unsigned char { value, with_interval, percent, seconds };

/// A column shows one metric of one mode. It is repeated for each back end, and left out if empty.
struct Column {
  std::string heading;
  std::string metric;
  Mode mode = Mode::blocking;
  Shown shown = Shown::value;
  /// Expands to a column for each back end, whose name is appended to `heading` and `metric`.
  bool over_backend = false;
  /// If set, gives the cell's words, and `metric` is not used.
  std::function<std::string(const Row&)> words{};
};

/// One table of a section. Times are shown in us, bandwidths in MB/s and rates in millions.
struct Panel {
  std::string caption;
  std::vector<Column> columns;
  /// Which rows belong here; all do by default.
  std::function<bool(const Row&)> takes{};
  bool series_apart = false;  ///< Gives each series a table of its own, as their lines differ.
  std::string key{};          ///< What the headings mean.
  std::string figures{};      ///< What the figures are, if not medians with their intervals.
};

/// A picture of a section, for HTML.
struct Chart {
  enum Kind : unsigned char {
    curves,    ///< `metric` over the size, as points with intervals.
    fits,      ///< `metric` over `x` as points, with the straight line that `fit` gives.
    heat_map,  ///< `metric` by `down` and `across`.
    ranks,     ///< Each rank's `metric`.
  };
  using Label = std::function<std::string(const Row&)>;
  struct Line {
    double slope = 0;
    double intercept = 0;
  };

  Kind kind = curves;
  std::string caption;
  std::string metric;
  std::function<bool(const Row&)> takes{};
  std::string corner{};
  Label down{};
  Label across{};
  Label detail{};       ///< Continues the caption. Each distinct label gets its own heat map.
  bool square = false;  ///< A heat map's `down` and `across` name the same things, such as ranks.
  // Only `fits` uses these. `x` and `fit` return nothing for a row that has no point, or no line.
  std::string x_label{};
  std::function<std::optional<double>(const Row&)> x{};
  std::function<std::optional<Line>(const Row&)> fit{};
  std::function<bool(const Row&)> is_marked{};  ///< Whether a heat map frames the row's cell.
};

/// A sentence on a section. It stands under the section's tables, and in the run's summary.
struct Answer {
  /// The part of the summary that shows the answer.
  enum Topic : unsigned char {
    backends,  ///< One back end against another.
    modes,     ///< Nonblocking against blocking.
    findings,
    doubts,   ///< What looks wrong.
    details,  ///< Left out of the summary.
  };

  Topic topic = findings;
  std::string text;
  /// The rows that the text compares with the reference back end's. A report then adds whether both
  /// took the same path.
  std::vector<const Row*> compared{};
  std::vector<const Row*> faster{};  ///< Those that the text calls faster than the reference's.
};

/// A cell in the summary's table of figures.
struct Headline {
  std::string series;  ///< Names the cell's line, together with the section's operation and params.
  std::string heading;
  std::string text;
};

using Rows = std::span<const Row* const>;

/// A test's layout. Rows with the same operation and params form a section. Within it,
/// `line_params` tell the lines of a table apart. The back end and `series_params` tell apart its
/// *series*, or groups of columns. From 20,000 rows on, several threads may call a view's functions
/// at once.
struct View {
  std::vector<Panel> panels{};
  std::vector<Chart> charts{};
  std::string axis = "bytes";
  /// The label of a row's line; its size by default.
  std::function<std::string(const Row&)> line{};
  std::vector<std::string> line_params{};
  std::vector<std::string> series_params{};
  bool line_names_op = false;
  /// The facts to show under a section.
  std::vector<AnyFact> noted{};
  /// Sentences on what a section's figures support.
  std::function<std::vector<std::string>(Rows)> findings{};
  /// Sentences like those of `findings`, each with its topic.
  std::function<std::vector<Answer>(Rows)> answers{};
  std::function<std::vector<Headline>(Rows)> headlines{};
  std::vector<std::string> headline_notes{};  ///< What a reader must know of the headlines.
  /// Whether a row's size is the first of a new protocol. Every chart of curves over the size marks
  /// such rows of its operation and back ends.
  std::function<bool(const Row&)> is_switch{};
};

/// `metric` in both modes with its interval, then its ratios to blocking and to other back ends.
std::vector<Column> side_by_side(const std::string& metric);

/// The first two columns of `side_by_side`.
std::vector<Column> in_both_modes(const std::string& metric);

}  // namespace wirelap
