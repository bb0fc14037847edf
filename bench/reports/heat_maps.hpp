#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>
#include <wirelap/results/row.hpp>

namespace wirelap::html {

/// Tables of shaded figures that are meant to be compared: all have the same lines, columns and
/// colours. The shades go from white to blue, and to orange below zero, so that colour-blind
/// readers and grey printers keep their order.
class HeatMaps {
 public:
  /// A `square` map has the same names down and across.
  HeatMaps(std::string corner, bool square) : corner_(std::move(corner)), square_(square) {}

  void add(const std::string& caption, const std::string& down, const std::string& across,
           const Metric& metric, bool is_marked = false);
  /// A <figure> for each caption.
  [[nodiscard]] std::string draw() const;

 private:
  /// Numbers names in order of first appearance.
  struct Names {
    std::size_t place_of(const std::string& name);
    std::map<std::string, std::size_t> places;
    std::vector<std::string> in_order;
  };
  struct Cell {
    std::optional<double> value;
    bool is_marked = false;
  };
  using Cells = std::map<std::pair<std::size_t, std::size_t>, Cell>;

  [[nodiscard]] std::string table_of(const Cells& cells) const;
  [[nodiscard]] std::string key() const;
  [[nodiscard]] std::string shaded(const char* tag, std::optional<double> value) const;
  [[nodiscard]] bool is_share() const { return unit_ == "1"; }

  std::string corner_;
  bool square_;
  Names captions_, downs_, acrosses_;
  std::vector<Cells> maps_;
  std::string unit_;
  double most_ = 0;
  bool has_negative_ = false;
  bool lacks_some_ = false;
};

}  // namespace wirelap::html
