#include "patterns/view.hpp"

#include <fmt/format.h>

#include "test.hpp"
#include "text/words.hpp"

namespace wirelap::detail::flood_test {
namespace {

std::vector<std::string> findings(Rows rows) {
  if (std::ranges::any_of(rows, [](const Row* row) { return is_collective(*row); }))
    return name_slowest_ranks(rows);
  std::vector<std::string> parts;
  for (const RowSeries& series : pattern_series(rows)) {
    const Row& best =
        **std::ranges::max_element(series.rows, {}, [](auto* row) { return row->value("rate"); });
    const std::optional<double> rate = best.value("rate");
    if (!rate) continue;
    parts.push_back(fmt::format("{} on {} ({}, {} B)", format_number(*rate / 1e6), series.name,
                                name_of(best.key.mode), format_size(best.key.bytes.value_or(0))));
  }
  if (parts.empty()) return {};
  return {"Peak rate in millions/s: " + join(parts) + "."};
}

bool shown_as_time(const Row& row) { return is_collective(row) || row.key.bytes.value_or(0) == 0; }

}  // namespace

View view() {
  return pattern_view(
      {.panels = {{"time per operation in us", pattern_columns("time"), shown_as_time},
                  {"bandwidth in MB/s", pattern_columns("bandwidth"), std::not_fn(shown_as_time)}},
       .charts = {{Chart::curves, "bandwidth", "bandwidth"},
                  {Chart::curves, "operations", "rate"},
                  {Chart::ranks, "time per operation", "time", is_collective}},
       .findings = findings},
      {"window"});
}

}  // namespace wirelap::detail::flood_test
