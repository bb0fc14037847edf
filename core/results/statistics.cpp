#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>
#include <wirelap/results/statistics.hpp>

#include "results/mean.hpp"

namespace wirelap {
namespace {

constexpr std::size_t fewest_for_interval = 6;

std::vector<double> sorted_copy(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  return sorted;
}

/// How many of `count` independent values may be cut from each end, leaving a 95% interval.
std::size_t droppable(std::size_t count) {
  const boost::math::binomial below_median(static_cast<double>(count), 0.5);
  // Boost rounds a lower quantile down: the largest k with P(X <= k) <= 2.5%.
  return static_cast<std::size_t>(boost::math::quantile(below_median, 0.025));
}

/// How many neighbouring values are worth one independent one. The median's variance depends only
/// on which side of it each value falls, so this sums the autocorrelation of those signs, in pairs
/// of lags, for as long as the pairs stay positive.
double correlation_time(std::span<const double> values, double middle) {
  std::vector<double> signs;
  signs.reserve(values.size());
  for (const double value : values) signs.push_back((value > middle) - (value < middle));
  const auto products = [&](std::size_t lag) {
    return std::inner_product(signs.begin() + static_cast<std::ptrdiff_t>(lag), signs.end(),
                              signs.begin(), 0.0);
  };
  const double variance = products(0);
  if (variance == 0) return 1;
  constexpr std::size_t longest_lag = 2000;
  double sum = 0;
  std::size_t lag = 0;
  for (; lag + 1 < std::min(signs.size() / 2, longest_lag); lag += 2) {
    const double pair = (products(lag) + products(lag + 1)) / variance;
    if (pair <= 0) break;
    sum += pair;
  }
  // Centring on the sample's own median hides a share of the correlation, which this puts back.
  const double hidden = static_cast<double>(lag) / static_cast<double>(signs.size());
  return std::max(1.0, (2 * sum - 1) / (1 - hidden));
}

/// The median's interval from order statistics, counting every `worth` values as one independent.
Interval interval_of_values(std::span<const double> values, double worth) {
  const auto independent = static_cast<std::size_t>(static_cast<double>(values.size()) / worth);
  const std::size_t cut =
      independent < fewest_for_interval ? 0 : droppable(independent) * values.size() / independent;
  const std::vector<double> sorted = sorted_copy(values);
  return {sorted[cut], sorted[sorted.size() - 1 - cut]};
}

/// The median's interval for the values of one pass, which must be in the order they were taken.
std::optional<Interval> interval_of_one_pass(std::span<const double> values) {
  if (values.size() < fewest_for_interval) return std::nullopt;
  return interval_of_values(values, correlation_time(values, median(values)));
}

/// The median's interval from the passes' medians, in the order they were taken. It spans at least
/// the second lowest to the second highest. So few values understate how alike neighbouring passes
/// are, so each half is stretched, up to the extreme medians. One outlying pass widens nothing.
Interval interval_of_passes(std::span<const double> medians, double middle) {
  const std::vector<double> sorted = sorted_copy(medians);
  Interval inner = interval_of_one_pass(medians).value_or(Interval{sorted.front(), sorted.back()});
  if (constexpr std::size_t fewest_to_cut = 8; sorted.size() >= fewest_to_cut)
    inner = {std::max(inner.low, sorted[1]), std::min(inner.high, sorted[sorted.size() - 2])};
  constexpr double stretch = 1.5;
  return {std::max(sorted.front(), middle + stretch * (inner.low - middle)),
          std::min(sorted.back(), middle + stretch * (inner.high - middle))};
}

/// For too few passes to use order statistics: Student's interval, clipped to the samples' range.
Interval interval_of_few_passes(std::span<const double> medians, std::span<const double> values) {
  const Interval interval = mean_interval(medians);
  return {std::max(std::ranges::min(values), interval.low),
          std::min(std::ranges::max(values), interval.high)};
}

}  // namespace

double mean_of(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

Interval mean_interval(std::span<const double> values, double outside) {
  const auto count = static_cast<double>(values.size());
  const double mean = mean_of(values);
  double squares = 0;
  for (const double own : values) squares += (own - mean) * (own - mean);
  const double half = boost::math::quantile(boost::math::students_t(count - 1), 1 - outside) *
                      std::sqrt(squares / (count - 1) / count);
  return {mean - half, mean + half};
}

double median(std::span<const double> values) {
  const std::vector<double> sorted = sorted_copy(values);
  return std::midpoint(sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2]);
}

// Mood's median test, at a level of 10%.
bool passes_agree(const Series& values) {
  const std::vector<std::span<const double>> passes = values.passes();
  if (passes.size() < 2) return true;
  if (values.size() < 2 * passes.size()) return false;
  const double middle = median(values);
  double statistic = 0;
  for (const std::span<const double> pass : passes) {
    double excess = 0;
    for (const double value : pass) excess += (value > middle) - (value < middle);
    statistic += excess * excess / static_cast<double>(pass.size());
  }
  const boost::math::chi_squared if_alike(static_cast<double>(passes.size() - 1));
  return boost::math::cdf(if_alike, statistic) < 0.9;
}

std::optional<Interval> median_interval(const Series& values) {
  if (values.size() < fewest_for_interval || passes_agree(values))
    return interval_of_one_pass(values);
  std::vector<double> medians;
  for (const std::span<const double> pass : values.passes()) medians.push_back(median(pass));
  const Interval of_samples = interval_of_values(values, 1);
  const Interval of_passes = medians.size() < fewest_for_interval
                                 ? interval_of_few_passes(medians, values)
                                 : interval_of_passes(medians, median(values));
  return Interval{std::min(of_samples.low, of_passes.low),
                  std::max(of_samples.high, of_passes.high)};
}

std::optional<double> percentile(std::span<const double> sorted, double share) {
  const auto count = static_cast<double>(sorted.size());
  constexpr double rounding = 1e-9;
  if (sorted.empty() || (share < 1 && count * (1 - share) < 1 - rounding)) return std::nullopt;
  const auto rank = static_cast<std::size_t>(std::ceil(share * count - rounding));
  return sorted[std::max<std::size_t>(rank, 1) - 1];
}

Metric summarize(const Series& values, std::string unit, Better better) {
  Metric metric{.unit = std::move(unit), .better = better};
  if (values.empty() || !std::ranges::all_of(values, [](double v) { return std::isfinite(v); })) {
    return metric;
  }
  metric.value = median(values);
  metric.ci = median_interval(values);
  metric.mean = mean_of(values);
  return metric;
}

Metric per_second(double amount, const Metric& time, std::string unit) {
  Metric metric{.unit = std::move(unit), .better = Better::higher};
  if (time.value && *time.value > 0) metric.value = amount / *time.value;
  if (time.mean && *time.mean > 0) metric.mean = amount / *time.mean;
  if (time.ci && time.ci->low > 0) metric.ci = {amount / time.ci->high, amount / time.ci->low};
  return metric;
}

Metric ratio_metric(const Series& numerators, std::span<const double> denominators) {
  Series ratios = numerators;
  ratios.resize(std::min(numerators.size(), denominators.size()));
  for (std::size_t i = 0; i < ratios.size(); ++i) ratios[i] /= denominators[i];
  Metric metric = summarize(ratios, "1", Better::neither);
  metric.mean.reset();
  return metric;
}

}  // namespace wirelap
