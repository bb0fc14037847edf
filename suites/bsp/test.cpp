#include "test.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "facts.hpp"
#include "parts/headlines.hpp"
#include "parts/participants.hpp"
#include "parts/planning.hpp"
#include "parts/wording.hpp"
#include "plan/row_series.hpp"

namespace wirelap::detail::bsp_test {
namespace {

using axes::BspSeries;

/// Returns 0 to `last` in bit-reversed order (0, 2, 1, 3), so that a drift of the machine's speed
/// does not look like a slope.
std::vector<std::uint64_t> scattered_up_to(std::uint64_t last) {
  std::vector<std::uint64_t> order;
  const auto bits = std::bit_width(last);
  for (std::uint64_t turn = 0; turn < std::uint64_t{1} << bits; ++turn) {
    std::uint64_t h = 0;
    for (unsigned bit = 0; bit < bits; ++bit) h = h << 1 | (turn >> bit & 1);
    if (h <= last) order.push_back(h);
  }
  return order;
}

std::vector<Group> plan(const PlanRequest& request) {
  const std::vector<std::uint64_t> ends = request.settings.values(axes::max_h);
  const std::uint64_t last = std::ranges::max(ends);
  std::vector<Group> groups;
  const auto add = [&](Case model, BspSeries series, std::optional<std::uint64_t> h) {
    axes::bsp_series.set(model.key, series);
    if (h) axes::h.set(model.key, *h);
    if (h && h != last && std::ranges::count(ends, *h) > 0) axes::max_h.pass_to(model, *h);
    model.memory = 256e3 + 128 * static_cast<double>(last);
    model.skip = without_two_ranks(request.placement.ranks());
    groups.push_back(request.group(model));
  };
  for (const OperationEntry* entry : request.operations) {
    for (const Case& model : request.cases(*entry)) {
      for (const BspSeries series : {BspSeries::empty, BspSeries::full}) add(model, series, {});
      for (const BspSeries series : {BspSeries::by_size, BspSeries::by_count}) {
        for (const std::uint64_t h : scattered_up_to(last)) add(model, series, h);
      }
    }
  }
  return groups;
}

bool is_fit(const Row& row) { return axes::bsp_series.find(row) >= BspSeries::size_fit; }

/// The table has room for a few values of h: 1, 16, 64, 256 and so on.
bool is_in_table(const Row& row) {
  const std::optional<std::uint64_t> h = axes::h.find(row);
  if (!h) return !is_fit(row);
  return h != 4 && std::has_single_bit(*h) && std::countr_zero(*h) % 2 == 0;
}

Chart fit_chart(const char* caption, BspSeries points, BspSeries fit) {
  return {.kind = Chart::fits,
          .caption = caption,
          .metric = "time",
          .takes =
              [=](const Row& row) {
                return axes::bsp_series.find(row) == points || axes::bsp_series.find(row) == fit;
              },
          .x_label = "h",
          .x = [](const Row& row) -> std::optional<double> { return axes::h.find(row); },
          .fit = [](const Row& row) -> std::optional<Chart::Line> {
            if (!row.value("g") || !row.value("l")) return std::nullopt;
            return Chart::Line{*row.value("g"), *row.value("l")};
          }};
}

std::string line_label(const Row& row) {
  const std::optional<BspSeries> series = axes::bsp_series.find(row);
  std::string label = series ? axes::bsp_series.to_stored(*series).text() : "";
  if (const auto h = axes::h.find(row)) label += " h=" + std::to_string(*h);
  if (facts::ends_fit.holds(row.resolved) && is_fit(row))
    label += " to h=" + std::to_string(axes::max_h.of(row));
  return label;
}

/// The summary shows the empty superstep's time, and not g and l, which have no intervals.
std::vector<Headline> headlines(Rows rows) {
  std::vector<Headline> cells;
  for (RowSeries& series : split_series(rows)) {
    std::erase_if(series.rows,
                  [](const Row* row) { return axes::bsp_series.find(*row) != BspSeries::empty; });
    if (const Row* best = surely_best(series.rows, "time"))
      cells.push_back({series.name, "empty superstep, us", figure_text(*best, "time", 1e-6)});
  }
  return cells;
}

Participants participants(const Row& row, const Placement& placement) {
  return participants_in({first_ranks(row.key.ranks)}, placement);
}

View view() {
  std::vector<Column> fit_columns;
  for (const Mode mode : {Mode::blocking, Mode::nonblocking}) {
    fit_columns.push_back({mode == Mode::blocking ? "b g" : "nb g", "g", mode});
    fit_columns.push_back({"l", "l", mode});
    fit_columns.push_back({"r2", "r2", mode});
  }
  return {
      .panels = {{"time per superstep in us", side_by_side("time"), is_in_table},
                 {"T(h) = g h + l, in us", fit_columns, is_fit}},
      .charts = {fit_chart("one message for each destination", BspSeries::by_size,
                           BspSeries::size_fit),
                 fit_chart("a message for each double", BspSeries::by_count, BspSeries::count_fit)},
      .axis = "series",
      .line = line_label,
      .line_params = {axes::bsp_series.name, axes::h.name, axes::max_h.name},
      .headlines = headlines,
      .headline_notes = {of_better_mode}};
}

}  // namespace

CaseTraits traits_of(const Case& planned, const Relation& relation) {
  CaseTraits traits{.checks = relation.empty() ? 0 : 1, .repeats_data = true};
  if (axes::max_h.find(planned)) facts::ends_fit.set(traits.resolved, true);
  return traits;
}

Test Entry::test() {
  return {.name = name,
          .summary = "Bulk-synchronous supersteps, and BSP's g and l",
          .time = std::chrono::milliseconds(3),
          .operations = {{"put", "A buffered write to a registered area", "", true},
                         {"get", "A read of a registered area", "", true},
                         {"send", "A message to a rank's queue", "", true}},
          .plan = plan,
          .conclude = add_fits,
          .view = view(),
          .axes = axes::with_sampling({axes::max_h, axes::include_self, axes::bsp_series, axes::h}),
          .units = {{"g", "s"}, {"l", "s"}, {"r2", "1"}},
          .participants = in_whole_job(participants)};
}

}  // namespace wirelap::detail::bsp_test
