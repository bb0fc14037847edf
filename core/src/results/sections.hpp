#pragma once

// Results arranged for reading, whatever the medium.

#include <map>
#include <string>
#include <vector>
#include <wirelap/measure/registry.hpp>

#include "results/results.hpp"

namespace wirelap {

struct Section {
  std::string title;
  const View* view;
  std::vector<const Row*> rows;
};

/// In order of first appearance. A test that the registry lacks gets a plain view of `time`.
std::vector<Section> sections_of(const Results& results, const Registry& registry);

std::string line_of(const View& view, const Row& row);

/// Text in columns. Neighbouring columns with one `group` stay together under that heading.
struct Grid {
  struct Column {
    std::string group{};
    std::string heading{};
    std::vector<std::string> cells{};
    bool left = false;
  };

  /// Its first and last columns hold words, and the others figures.
  static Grid with_headings(std::string caption, const std::vector<std::string>& headings);
  void add_line(const std::vector<std::string>& cells);

  std::string caption;
  std::vector<Column> columns;  ///< The first holds the lines' labels.
};

/// What a command has concluded from results.
struct Digest {
  std::string title = "wirelap results";
  std::vector<std::string> findings{};
  std::vector<std::string> warnings{};
  std::vector<Grid> grids{};
  std::vector<std::pair<std::string, std::vector<std::string>>> lists{};
};

/// Explains the signs that `tables` hold.
std::string legend_for(const std::string& tables);

/// The section's panels that have anything to show.
std::vector<Grid> grids_of(const Section& section);
/// Every rank's figures, a grid for each series and mode.
std::vector<Grid> rank_grids_of(const Section& section);

/// The choices that the run made, and why rows were skipped or failed.
std::vector<std::string> notes_of(const Section& section);
std::vector<std::string> findings_of(const Section& section);

/// Each distinct warning once, but for missed precision, which `summary_of` counts.
std::vector<std::string> warnings_of(const Results& results);
std::vector<std::string> header_of(const Context& context);
std::string summary_of(const Results& results);

/// The value in the unit that tables use for its kind.
double in_table_unit(double value, std::string_view unit);
std::string table_unit(std::string_view unit);

/// Items with the same key together, in order of first appearance.
template <class Range, class KeyOf>
auto grouped(const Range& items, KeyOf key_of) {
  std::map<decltype(key_of(*items.begin())), std::size_t> index;
  std::vector<std::vector<std::ranges::range_value_t<Range>>> groups;
  for (const auto& item : items) {
    const auto [place, is_new] = index.try_emplace(key_of(item), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(item);
  }
  return groups;
}

}  // namespace wirelap
