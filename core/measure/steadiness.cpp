#include "measure/steadiness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <wirelap/plan/common_axes.hpp>
#include <wirelap/results/facts.hpp>
#include <wirelap/results/statistics.hpp>
#include <wirelap/text/units.hpp>

namespace wirelap {
namespace {

/// The least ratio at which a pass differs from its row's value.
constexpr double least_apart = 1.1;
constexpr double least_levels = 1.25;  ///< The least ratio of a slow level to a fast one.
/// A row is unreliable if its interval's wider half exceeds this share of its value.
constexpr double spoiling_width = 0.5;

double quantile_of(std::span<const double> sorted, double share) {
  return sorted[static_cast<std::size_t>(share * static_cast<double>(sorted.size()))];
}

/// Noise multiplies times, so they are judged by their logarithms.
std::vector<double> sorted_logs(std::span<const double> times) {
  std::vector<double> logs;
  for (const double time : times) logs.push_back(std::log(time));
  std::ranges::sort(logs);
  return logs;
}

bool are_times(const Series& values) {
  const auto is_time = [](double value) { return value > 0 && std::isfinite(value); };
  return !values.empty() && std::ranges::all_of(values, is_time);
}

/// The standard deviation of one sample's logarithm, from neighbours within a pass. It errs on the
/// high side where there are few.
double noise_of(const Series& times) {
  std::vector<double> steps;
  for (const std::span<const double> pass : times.passes()) {
    for (std::size_t index = 1; index < pass.size(); ++index)
      steps.push_back(std::abs(std::log(pass[index] / pass[index - 1])));
  }
  if (steps.empty()) return HUGE_VAL;
  std::ranges::sort(steps);
  constexpr double upper_quartile_of_normal_steps = 1.63;
  return quantile_of(steps, 0.75) / upper_quartile_of_normal_steps *
         (1 + 4 / static_cast<double>(steps.size()));
}

/// The medians of two clusters, if the times fall into two that are far apart for their widths, and
/// each holds a fifth of them.
std::optional<Interval> two_levels(const Series& times) {
  const std::vector<double> logs = sorted_logs(times);
  const std::size_t fewest = std::max<std::size_t>(3, (logs.size() + 4) / 5);
  // The best cut leaves the most variance between the two sides.
  const double total = std::reduce(logs.begin(), logs.end());
  const auto count = static_cast<double>(logs.size());
  std::size_t cut = 0;
  double sum = 0;
  double best = 0;
  for (std::size_t below = 1; below < logs.size(); ++below) {
    sum += logs[below - 1];
    const auto lower = static_cast<double>(below);
    const double between = std::pow(sum - lower * total / count, 2) / (lower * (count - lower));
    if (between <= best) continue;
    best = between;
    cut = below;
  }
  if (std::min(cut, logs.size() - cut) < fewest) return std::nullopt;
  const std::span fast = std::span(logs).first(cut);
  const std::span slow = std::span(logs).subspan(cut);
  const auto width = [](std::span<const double> side) {
    return quantile_of(side, 0.75) - quantile_of(side, 0.25);
  };
  const double gap = median(slow) - median(fast);
  if (gap < std::max(std::log(least_levels), 3 * (width(fast) + width(slow)))) return std::nullopt;
  return Interval{std::exp(median(fast)), std::exp(median(slow))};
}

}  // namespace

std::vector<double> pass_factors(const Series& times) {
  const std::vector<std::span<const double>> passes = times.passes();
  std::vector<double> factors(passes.size(), 1);
  if (!are_times(times)) return factors;
  const double middle = std::log(median(times));
  const double noise = noise_of(times);
  for (std::size_t index = 0; index < passes.size(); ++index) {
    const std::vector<double> logs = sorted_logs(passes[index]);
    constexpr double errors_allowed = 4;
    const double allowed =
        std::max(std::log(least_apart),
                 errors_allowed * noise / std::sqrt(static_cast<double>(logs.size())));
    // Three quarters of the pass's samples must lie beyond the allowance, so that a stall or two
    // count for nothing.
    if (quantile_of(logs, 0.25) > middle + allowed || quantile_of(logs, 0.75) < middle - allowed)
      factors[index] = std::exp(median(logs) - middle);
  }
  return factors;
}

void judge_samples(Row& row, const Series& times, const Sampling& sampling) {
  const Metric* time = row.metric("time");
  if (time == nullptr) return;
  const double error = time->relative_error().value_or(HUGE_VAL);
  const std::optional<Interval> levels = are_times(times) ? two_levels(times) : std::nullopt;
  if (levels) {
    facts::fast_time.set(row.resolved, levels->low);
    facts::slow_time.set(row.resolved, levels->high);
  }

  const std::vector<double> factors = pass_factors(times);
  const bool has_stray_pass = std::ranges::count(factors, 1.0) < std::ssize(factors);
  if (has_stray_pass && time->ci && error > (levels ? least_apart - 1 : spoiling_width)) {
    const auto [least, most] = std::ranges::minmax(factors);
    facts::unsteady.set(row.resolved, true);
    row.warnings.push_back(make_warning(
        WarningCode::unsteady_row,
        fmt::format("took from {} to {}", format_seconds(least * time->value.value_or(0)),
                    format_seconds(most * time->value.value_or(0)))));
  }

  const double wanted = sampling.precision_is_asked
                            ? sampling.precision
                            : std::max(sampling.precision, axes::precision.of(Fields{}).share);
  facts::precision_met.set(row.resolved, error <= wanted);
  if (error <= wanted) return;
  const bool drifted =
      time->ci && (has_stray_pass || (times.size() >= 2 * factors.size() && !passes_agree(times)));
  // A very wide interval is marked either as unsteady or as imprecise, never as mere drift.
  const bool needs_star = error > spoiling_width && !facts::unsteady.holds(row.resolved);
  if (drifted && !needs_star && !sampling.precision_is_asked)
    facts::drifted.set(row.resolved, true);
  row.warnings.push_back(make_warning(
      WarningCode::missed_precision,
      fmt::format("of {:g}%; {}", 100 * wanted,
                  drifted ? fmt::format("its passes differ, so raise --passes as well as {}",
                                        sampling.time_option)
                          : fmt::format("raise {}{}--samples", sampling.time_option,
                                        sampling.time_option.empty() ? "" : " or "))));
}

}  // namespace wirelap
