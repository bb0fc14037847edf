#pragma once

// Prometheus's text format, as node_exporter's textfile collector takes it.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace wirelap {

class Gauges {
 public:
  using Labels = std::vector<std::pair<std::string, std::string>>;

  /// Each series gets the name of `file` as a label, since the collector refuses a series that two
  /// of its files have.
  explicit Gauges(const std::filesystem::path& file) : file_(file.stem()) {}

  /// The end of the name of a gauge in a metric's `unit`, such as "_seconds".
  static std::string ending_for(const std::string& unit);

  /// Adds a series of the gauge wirelap_NAME. Empty labels are left out. A series that is there
  /// already gets the label `repeat`.
  void add(const std::string& name, const char* help, const Labels& labels, double value);
  [[nodiscard]] std::string text() const;

 private:
  std::string file_;
  std::map<std::string, std::string> lines_by_name_;
  std::map<std::string, int> uses_by_series_;
};

}  // namespace wirelap
