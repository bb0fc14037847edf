#include "facts.hpp"
#include "parts/headlines.hpp"
#include "parts/pattern_view.hpp"
#include "plan/row_series.hpp"
#include "test.hpp"

namespace wirelap::detail::flood_test {
namespace {

std::vector<Headline> headlines(Rows rows) {
  const std::vector<RowSeries> series = pattern_series(rows);
  std::vector<Headline> cells = peak_bandwidths(series, "peak MB/s");
  std::ranges::move(peak_rates(series), std::back_inserter(cells));
  return cells;
}

bool shown_as_time(const Row& row) { return is_collective(row) || row.key.bytes.value_or(0) == 0; }

}  // namespace

View view() {
  return pattern_view(
      with_percentiles(with_bus_bandwidth(
          {.panels = {{"time per operation in us", pattern_columns("time"), shown_as_time},
                      {"bandwidth in MB/s", pattern_columns("bandwidth"),
                       std::not_fn(shown_as_time)}},
           .charts = {{Chart::curves, "bandwidth", "bandwidth"},
                      {Chart::curves, "operations in a second", "rate"},
                      {Chart::ranks, "time per operation", "time", is_collective}},
           .findings = name_slowest_ranks,
           .answers = [](Rows rows) { return pattern_answers(rows, "bandwidth"); },
           .headlines = headlines,
           .headline_notes = {of_better_mode}})),
      {facts::window});
}

}  // namespace wirelap::detail::flood_test
