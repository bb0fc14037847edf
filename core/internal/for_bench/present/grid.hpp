#pragma once

// Tables and sentences, before they are printed as text or as HTML.

#include <string>
#include <utility>
#include <vector>

namespace wirelap {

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

/// What `compare` or `check` has found.
struct Assessment {
  std::string title = "wirelap results";
  std::vector<std::string> findings{};
  std::vector<std::string> warnings{};
  std::vector<Grid> grids{};
  std::vector<std::pair<std::string, std::vector<std::string>>> lists{};
};

}  // namespace wirelap
