// The untimed side of overlap: who computes, how much, and the metrics that come from the times.

#include <algorithm>
#include <cmath>

#include "facts.hpp"
#include "test.hpp"

namespace wirelap::detail::overlap_test {
namespace {

/// The communication and the work must each last longer than this many reads of the clock.
constexpr double least_clock_costs = 10;
/// An interval wider than this says nothing about whether there is overlap.
constexpr double widest_interval = 0.5;
/// Blocking calls hide nothing, so their `overlap` is a control. If it is further from zero than
/// this, the method has failed.
constexpr double most_in_control = 0.1;
/// Work that is longer or shorter than asked by this factor gets a warning.
constexpr double most_work_error = 1.5;

axes::Side side_of(const PatternParts& parts) {
  return axes::side.find(parts.planned).value_or(axes::usual_side(parts.operation.info.shape));
}

/// Whether the overlap is known to within `widest_interval`. With too few samples for an interval,
/// their spread counts instead, widened on each side by the error of one sample.
bool is_certain(const Metric& overlap, std::span<const double> overlaps, double error_of_one) {
  if (overlap.ci) return overlap.ci->high - overlap.ci->low <= widest_interval;
  const auto [least, most] = std::ranges::minmax(overlaps);
  return most - least + 2 * error_of_one <= widest_interval;
}

/// Sets `why_not` to the reason if it leaves the `overlap` metric without a value.
Metrics metrics_of(const Samples& samples, ClockQuality clock, std::string& why_not) {
  Metrics metrics = CaseTraits::time_only(samples);
  if (metrics.empty()) return metrics;
  for (const auto& [name, values] : samples) metrics[name] = time_metric(values);
  metrics.erase(hidden_time_error);
  metrics[work_time].better = Better::neither;

  Series overlaps = samples.at("time");
  for (std::size_t round = 0; round < overlaps.size(); ++round) {
    const double comm = samples.at(comm_time)[round];
    const double work = samples.at(work_time)[round];
    overlaps[round] = (comm + work - samples.at("time")[round]) / std::min(comm, work);
  }
  Metric overlap = summarize(overlaps, "1", Better::higher);
  overlap.mean.reset();
  const double comm = metrics[comm_time].value.value_or(0);
  const double shorter = std::min(comm, metrics[work_time].value.value_or(0));
  if (shorter <= least_clock_costs * std::max(clock.cost, clock.resolution)) {
    why_not = shorter == comm ? "the operation alone takes under ten reads of the clock"
                              : "the work takes under ten reads of the clock; raise --work";
  } else if (!is_certain(overlap, overlaps,
                         std::ranges::max(samples.at(hidden_time_error)) / shorter)) {
    why_not = shorter == comm && 10 * comm < metrics[work_time].value
                  ? "the operation is lost in the noise of so much work; lower --work"
                  : "the overlap's interval is over 50 points wide; raise --time";
  }
  metrics["overlap"] = why_not.empty() ? overlap : Metric{.unit = "1", .better = Better::higher};
  return metrics;
}

OperationUse use(const Case& planned, const OperationRecord& /*operation*/, bool /*portable*/,
                 const Limits& /*limits*/) {
  // The operation runs alone, with the work, and once more to see where the time goes.
  return {.repeats = axes::verify_all.of(planned) ? 1 : 3};
}

void describe(const PatternParts& parts, CaseTraits& traits) {
  facts::side.set(traits.resolved, side_of(parts));
  if (parts.portable) {
    facts::needs_polls.set(traits.resolved, true);
    traits.warnings.emplace_back(
        "a portable algorithm's later rounds start only when it is polled, on any fabric; see what "
        "--polls buys");
  }
  add_overlap_metrics(parts.planned.key, parts.backend.job().clock(), traits);
}

void check_work(Row& row) {
  const double work = row.value(work_vs_asked).value_or(1);
  if (work <= most_work_error && work >= 1 / most_work_error) return;
  facts::work_missed.set(row.resolved, true);
  row.warnings.push_back(
      make_warning(WarningCode::work_missed,
                   "what --work asked, so such a row holds only for its own "
                   "work_time; run it again, with fewer --polls if the work is short"));
}

void hold_against_blocking(std::vector<Row>& rows) {
  std::vector<std::pair<Row*, const char*>> spoiled;
  for (Row& row : rows) {
    CaseKey blocking = row.key;
    blocking.mode = Mode::blocking;
    axes::wait.clear(blocking);
    const auto control = std::ranges::find(rows, blocking, &Row::key);
    // With an unusual `--side`, a blocking call may really overlap its peer's work: no control.
    if (control == rows.end() || axes::side.find(row) || !row.value("overlap")) continue;
    if (!control->value("overlap")) {
      spoiled.emplace_back(
          &row, "the overlap of blocking calls, which checks the method, is not measurable");
    } else if (std::abs(control->value("overlap").value_or(0)) > most_in_control) {
      spoiled.emplace_back(&row,
                           "blocking calls seem to hide or lose over 10%, so the method fails");
    }
  }
  for (const auto& [row, reason] : spoiled) {
    const Metric unknown{.unit = "1", .better = Better::higher};
    row->metrics["overlap"] = unknown;
    for (RankMetrics& own : row->per_rank) own.metrics["overlap"] = unknown;
    facts::not_measurable.set(row->resolved, reason);
  }
}

}  // namespace

const PatternInfo pattern_info{use, describe};

void add_overlap_metrics(const CaseKey& key, ClockQuality clock, CaseTraits& traits) {
  traits.series = {comm_time, work_time, post_time, poll_time, wait_time, hidden_time_error};
  traits.rank_metrics = [=](const Samples& own) {
    std::string untold;
    return metrics_of(own, clock, untold);
  };
  traits.row_metrics = [clock, asked = axes::work.of(key)](const Samples& slowest,
                                                           const Samples& /*mean*/, Row& row) {
    std::string why_not;
    row.metrics.merge(metrics_of(slowest, clock, why_not));
    if (!why_not.empty()) facts::not_measurable.set(row.resolved, why_not);
    Series wanted = slowest.at(comm_time);
    for (double& time : wanted) time = asked.relative ? asked.amount * time : asked.amount;
    row.metrics[work_vs_asked] = ratio_metric(slowest.at(work_time), wanted);
  };
}

double HiddenTimes::error() const {
  if (count_ < 3) return HUGE_VAL;
  const double variance = std::max(0.0, squares_ - sum_ * sum_ / count_) / (count_ - 1);
  return 3 * std::sqrt(variance / count_);
}

void add_gain(Row& row) {
  const Metric* ratio = row.metric("vs_blocking");
  if (ratio == nullptr || !ratio->value) return;
  Metric gain{.unit = "1", .better = Better::higher, .value = 1 - *ratio->value};
  if (ratio->ci) gain.ci = {1 - ratio->ci->high, 1 - ratio->ci->low};
  row.metrics["gain"] = gain;
}

void judge_group(std::vector<Row>& rows, const Placement& /*placement*/) {
  hold_against_blocking(rows);
  // Where both modes run, the work is calibrated on the nonblocking case, so only it is checked.
  const bool has_nonblocking =
      std::ranges::any_of(rows, [](const Row& row) { return row.key.mode != Mode::blocking; });
  for (Row& row : rows) {
    add_gain(row);
    if (row.key.mode != Mode::blocking || !has_nonblocking) check_work(row);
  }
}

bool computes(const PatternParts& parts) {
  const Roles& roles = parts.roles;
  const bool is_origin =
      parts.operation.info.shape == Shape::collective ? roles.site.origin : roles.leads;
  const axes::Side side = side_of(parts);
  return !roles.idle() && (side == axes::Side::both || is_origin == (side == axes::Side::origin));
}

std::size_t steps_of_work(Job& job, axes::WorkAmount work, std::size_t stretches,
                          const std::function<Reading(std::size_t)>& communicate,
                          const std::function<double(std::size_t)>& time_work) {
  const auto slowest_median = [&](std::size_t trials, auto measure) {
    std::vector<double> times(trials);
    for (double& time : times) time = job.max(measure());
    return median(times);
  };
  double wanted = work.amount;
  if (work.relative) {
    const double once = job.max(communicate(1).elapsed);
    const auto iterations = static_cast<std::size_t>(std::clamp(500e-6 / once, 1.0, 50.0));
    wanted *= slowest_median(5, [&] { return communicate(iterations).get(comm_time); });
  }
  constexpr std::size_t trial_steps = 50'000;
  const double step = slowest_median(7, [&] { return time_work(trial_steps); }) / trial_steps;
  return static_cast<std::size_t>(
      std::max(1.0, std::round(wanted / step / static_cast<double>(stretches))));
}

}  // namespace wirelap::detail::overlap_test
