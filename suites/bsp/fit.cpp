// Fits BSP's g and l: the slope and the intercept of a superstep's time over h.

#include <algorithm>
#include <cmath>
#include <wirelap/results/facts.hpp>

#include "base/grouped.hpp"
#include "facts.hpp"
#include "parts/least_squares.hpp"
#include "results/declared_facts.hpp"
#include "test.hpp"

namespace wirelap::detail::bsp_test {
namespace {

using axes::BspSeries;

/// The least-squares line T(h) = g h + l through the medians of one series, from h = 0 on.
Row fit_of(Rows points) {
  Row fit = *points.front();
  axes::h.clear(fit.key);
  const bool by_size = axes::bsp_series.find(fit) == BspSeries::by_size;
  axes::bsp_series.set(fit.key, by_size ? BspSeries::size_fit : BspSeries::count_fit);
  axes::max_h.set(fit.key, points.size() - 1);
  fit.resolved.clear();
  facts::points.set(fit.resolved, points.size());
  facts::checked.set(fit.resolved, total_of(facts::checked, points));
  if (facts::ends_fit.holds(points.back()->resolved)) facts::ends_fit.set(fit.resolved, true);
  fit.metrics = {};
  fit.samples = {};
  fit.per_rank = {};
  std::erase_if(fit.warnings, is_about_samples);
  for (const Row* point : points) {
    if (point->status == Status::ok) continue;
    fit.status = point->status;
    fit.reason = point->reason;
    fit.verified = point->verified;
    return fit;
  }
  std::vector<WeightedPoint> times;
  for (const Row* point : points)
    times.push_back({static_cast<double>(axes::h.of(*point)), point->value("time").value_or(0)});
  const FittedLine line = least_squares(times);
  const auto finite = [](double value) {
    return std::isfinite(value) ? std::optional(value) : std::nullopt;
  };
  fit.metrics["g"] = {"s", Better::lower, finite(line.slope)};
  fit.metrics["l"] = {"s", Better::lower, finite(line.intercept)};
  fit.metrics["r2"] = {"1", Better::neither, finite(line.r2)};
  fit.verified = points.back()->verified;
  return fit;
}

}  // namespace

void add_fits(std::vector<Row>& rows) {
  std::ranges::stable_sort(rows, {}, [](const Row& row) {
    const std::optional<std::uint64_t> h = axes::h.find(row);
    return std::pair(h ? axes::bsp_series.find(row) : std::nullopt, h);
  });
  std::vector<const Row*> points;
  for (const Row& row : rows) {
    if (axes::h.find(row)) points.push_back(&row);
  }
  const auto series_name = [](const Row* row) {
    CaseKey key = row->key;
    axes::h.clear(key);
    return key.text();
  };
  std::vector<Row> fits;
  for (const std::vector<const Row*>& series : grouped(points, series_name)) {
    for (std::size_t count = 1; count <= series.size(); ++count) {
      if (count == series.size() || facts::ends_fit.holds(series[count - 1]->resolved))
        fits.push_back(fit_of(Rows(series).first(count)));
    }
  }
  std::ranges::move(fits, std::back_inserter(rows));
}

}  // namespace wirelap::detail::bsp_test
