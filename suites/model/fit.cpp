// LogGP for one range of sizes, and the rows that a finished run keeps.

#include <fmt/format.h>

#include <cmath>

#include "base/words.hpp"
#include "facts.hpp"
#include "parts/least_squares.hpp"
#include "results/declared_facts.hpp"
#include "results/row_samples.hpp"
#include "trials.hpp"

namespace wirelap::detail::model_test {
namespace {

constexpr double further_sends = burst_sends - 1;

/// The rows of one size. Their times are half round trips.
struct Point {
  double bytes = 0;
  const Row* single = nullptr;
  const Row* burst = nullptr;
};

/// What each further send adds to a round trip, in one round of samples.
double added_by_a_send(const Row& several, const Row& single, std::size_t round) {
  return 2 * (several.samples[round] - single.samples[round]) / further_sends;
}

/// Fits the line g + s G to the gaps in one round of samples. The errors are relative to each
/// size's time, or the largest size would decide alone.
FittedLine gap_line(std::span<const Point> points, std::size_t round) {
  std::vector<WeightedPoint> gaps;
  for (const Point& point : points) {
    gaps.push_back({point.bytes, added_by_a_send(*point.burst, *point.single, round),
                    std::pow(point.burst->value("time").value_or(0), -2)});
  }
  return least_squares(gaps);
}

/// The median of `value(round)`, with its interval.
Metric over_rounds(const Row& any, const char* unit, auto value) {
  Series values = samples_in_passes(any);
  for (std::size_t round = 0; round < values.size(); ++round) values[round] = value(round);
  return summarize(values, unit, Better::lower);
}

/// Returns the model's worst error at `points`, as a share of the measured time.
Metric worst_error(const Row& fit, std::span<const Point> points) {
  Metric worst{.better = Better::lower};
  if (!fit.value("G")) return worst;
  for (const Point& point : points) {
    const double bytes_time = point.bytes * fit.value("G").value_or(0);
    const double single = fit.value("L").value_or(0) + bytes_time;
    const double burst = single + further_sends * (fit.value("g").value_or(0) + bytes_time) / 2;
    for (const auto& one : {std::pair{point.single, single}, {point.burst, burst}}) {
      const Row& row = *one.first;
      const double sign = one.second < row.value("time") ? -1 : 1;
      const Metric error = over_rounds(row, "1", [&](std::size_t round) {
        return sign * (one.second / row.samples[round] - 1);
      });
      if (error.value > worst.value) worst = error;
    }
  }
  return worst;
}

/// Returns a copy of the trial's row `from`, relabelled as a switch or a fit.
Row finding_from(const Row& from, Purpose kind, const std::string& what) {
  Row row = from;
  purpose.set(row.key, kind);
  trial_number.clear(row.key);
  // Marks and warnings on the samples concern the time at one size, and not the switch or fit.
  forget_launch(row, facts::of_rows);
  facts::found.set(row.resolved, what);
  return row;
}

Row switch_at(const Row& below, const Row& at) {
  Row row = finding_from(at, Purpose::change, "a switch");
  if (at.value(send_waits) != below.value(send_waits))
    facts::waits_from_here.set(row.resolved, at.value(send_waits) > below.value(send_waits));
  return row;
}

Row fit_to(const TrialRows& trial, std::span<const std::uint64_t> unsettled) {
  std::vector<Point> used;
  std::vector<Point> held_out;
  const Row* spaced = nullptr;
  for (std::size_t index = 0; index < trial.size(); ++index) {
    if (purpose_of(*trial[index]) == Purpose::spaced) spaced = trial[index];
    if (purpose_of(*trial[index]) != Purpose::single) continue;
    const bool tests = used.size() > held_out.size() && index + 2 < trial.size();
    (tests ? held_out : used)
        .push_back({static_cast<double>(bytes_of(trial[index])), trial[index], trial[index + 1]});
  }
  const Row& first = *trial.front();
  Row fit =
      finding_from(first, Purpose::loggp, fmt::format("a range to {}", bytes_of(trial.back())));
  facts::last_bytes.set(fit.resolved, bytes_of(trial.back()));
  std::vector<std::string> in_doubt;
  for (const std::uint64_t bytes : unsettled) {
    if (bytes > bytes_of(&first) && bytes <= bytes_of(trial.back()))
      in_doubt.push_back(format_size(bytes));
  }
  if (!in_doubt.empty()) facts::unsettled_steps.set(fit.resolved, join(in_doubt));

  const auto line = [&](std::size_t round) { return gap_line(used, round); };
  fit.metrics["G"] = over_rounds(first, "s/B", [&](auto round) { return line(round).slope; });
  fit.metrics["g"] = over_rounds(first, "s", [&](auto round) { return line(round).intercept; });
  fit.metrics["L"] = over_rounds(first, "s", [&](auto round) {
    return first.samples[round] - used.front().bytes * line(round).slope;
  });
  fit.metrics["o"] =
      over_rounds(first, "s", [&](auto round) { return added_by_a_send(*spaced, first, round); });
  fit.metrics["fit_error"] = worst_error(fit, held_out);
  if (!held_out.empty()) return fit;
  for (const char* name : {"L", "g", "G", "fit_error"})
    fit.metrics[name] = {.unit = fit.metrics[name].unit, .better = Better::lower};
  facts::not_measurable.set(fit.resolved, "the range has under three sizes");
  return fit;
}

}  // namespace

std::vector<std::uint64_t> sizes_to_fit(std::uint64_t first, std::uint64_t last) {
  constexpr int steps = 10;
  const double from = std::max(1.0, static_cast<double>(first));
  std::vector<std::uint64_t> sizes{first};
  for (int step = 1; step <= steps; ++step) {
    const double size = from * std::pow(static_cast<double>(last) / from, 1.0 * step / steps);
    const auto bytes = step == steps ? last : static_cast<std::uint64_t>(std::round(size));
    if (bytes > sizes.back() && bytes <= last) sizes.push_back(bytes);
  }
  return sizes;
}

void draw_conclusions(std::vector<Row>& rows) {
  const std::vector<Row> measured = std::exchange(rows, {});
  for (const std::vector<TrialRows>& trials : trials_by_link(measured)) {
    std::vector<Row> switches;
    std::vector<Row> fits;
    std::vector<std::uint64_t> unsettled;
    for (const TrialRows& trial : trials) {
      const Purpose kind = purpose_of(*trial.front());
      if (kind == Purpose::curve || !has_times(trial)) {
        for (const Row* row : trial) {
          if (kind != Purpose::curve && row->status == Status::ok) continue;
          Row& kept = rows.emplace_back(*row);
          kept.metrics.erase("step");
          if (kind != Purpose::curve) facts::found.set(kept.resolved, "a size to look at");
        }
      } else if (kind == Purpose::edge) {
        const Edge edge = judge_edge(*trial.front(), *trial.back());
        if (edge == Edge::jumps) switches.push_back(switch_at(*trial.front(), *trial.back()));
        if (edge == Edge::unsettled) unsettled.push_back(bytes_of(trial.back()));
      } else if (kind == Purpose::single) {
        std::ranges::sort(unsettled);
        fits.push_back(fit_to(trial, unsettled));
      }
    }
    std::ranges::sort(switches, {}, [](const Row& row) { return row.key.bytes; });
    std::ranges::move(switches, std::back_inserter(rows));
    std::ranges::move(fits, std::back_inserter(rows));
  }
}

}  // namespace wirelap::detail::model_test
