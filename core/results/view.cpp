#include <wirelap/results/view.hpp>

namespace wirelap {

std::vector<Column> side_by_side(const std::string& metric) {
  return {{"blocking", metric, Mode::blocking, Shown::with_interval},
          {"nonblocking", metric, Mode::nonblocking, Shown::with_interval},
          {"nb/b", "vs_blocking", Mode::nonblocking},
          {.heading = "b/", .metric = "vs_", .mode = Mode::blocking, .over_backend = true},
          {.heading = "nb/", .metric = "vs_", .mode = Mode::nonblocking, .over_backend = true},
          {"b/host", "vs_host", Mode::blocking},
          {"nb/host", "vs_host", Mode::nonblocking}};
}

std::vector<Column> in_both_modes(const std::string& metric) {
  std::vector<Column> columns = side_by_side(metric);
  columns.resize(2);
  return columns;
}

}  // namespace wirelap
