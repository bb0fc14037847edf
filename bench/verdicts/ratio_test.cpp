#include "verdicts/ratio_test.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>
#include <set>
#include <vector>

#include "results/mean.hpp"

namespace wirelap {
namespace {

constexpr double no_variance = 1e-30;

struct Spread {
  explicit Spread(std::span<const double> values)
      : count(static_cast<double>(values.size())), mean(mean_of(values)) {
    for (const double value : values) squares += std::pow(value - mean, 2);
  }
  [[nodiscard]] double variance_of_mean() const { return squares / (count - 1) / count; }

  double count;
  double mean;
  double squares = 0;
};

struct Round {
  double difference;
  double base;
};

std::vector<Round> sorted_rounds(std::span<const double> base, std::span<const double> next) {
  std::vector<Round> rounds;
  for (std::size_t index = 0; index < base.size(); ++index)
    rounds.push_back({next[index] - base[index], base[index]});
  std::ranges::sort(rounds, {}, &Round::difference);
  return rounds;
}

/// Leaves out `cut` rounds at each end. `rounds` must be sorted by difference.
RatioEstimate estimate_trimmed(std::span<const Round> rounds, std::size_t cut) {
  const auto kept = rounds.subspan(cut, rounds.size() - 2 * cut);
  const auto count = static_cast<double>(kept.size());
  RatioEstimate estimate{.trimmed = cut};
  for (const Round& round : kept) {
    estimate.base += round.base / count;
    estimate.next += (round.base + round.difference) / count;
  }
  if (kept.size() < 2) return estimate;
  std::vector<double> winsorized;
  for (const Round& round : rounds)
    winsorized.push_back(
        std::clamp(round.difference, kept.front().difference, kept.back().difference));
  estimate.variance = Spread(winsorized).squares / (count * (count - 1));
  // A trimmed estimate gets one degree of freedom fewer than in Yuen's test, whose tails are too
  // thin for the small significance levels that a comparison of many cases needs.
  estimate.freedom = count - (cut > 0 ? 2 : 1);
  return estimate;
}

}  // namespace

Interval RatioEstimate::interval() const {
  const double half_width =
      boost::math::quantile(boost::math::students_t(freedom), 1 - 0.025 / choices) *
      std::sqrt(variance);
  return {std::exp(next - base - half_width), std::exp(next - base + half_width)};
}

double RatioEstimate::p_value(double threshold) const {
  const double beyond = std::abs(next - base) - std::log1p(threshold);
  if (variance <= no_variance) return beyond > 0 ? 0 : 1;
  return std::min(
      1.0, 2 * choices *
               boost::math::cdf(boost::math::students_t(freedom), -beyond / std::sqrt(variance)));
}

RatioEstimate estimate_unpaired(std::span<const double> base, std::span<const double> next) {
  const Spread ours(base);
  const Spread theirs(next);
  if (base.size() < 2 && next.size() < 2) return {ours.mean, theirs.mean};
  if (base.size() < 2 || next.size() < 2) {
    const Spread& several = base.size() < 2 ? theirs : ours;
    return {ours.mean, theirs.mean, several.variance_of_mean() * (several.count + 1),
            several.count - 1};
  }
  const double variance = ours.variance_of_mean() + theirs.variance_of_mean();
  const auto share = [&](const Spread& side) {
    return std::pow(side.variance_of_mean() / variance, 2) / (side.count - 1);
  };
  return {ours.mean, theirs.mean, variance,
          variance > no_variance ? 1 / (share(ours) + share(theirs)) : 1};
}

RatioEstimate estimate_untrimmed(std::span<const double> base, std::span<const double> next) {
  return estimate_trimmed(sorted_rounds(base, next), 0);
}

RatioEstimate estimate_paired(std::span<const double> base, std::span<const double> next) {
  const std::vector<Round> rounds = sorted_rounds(base, next);
  // If fewer rounds were kept, they could agree by chance.
  constexpr std::size_t fewest_kept = 6;
  const std::size_t most =
      std::min(3 * rounds.size() / 10, (std::max(rounds.size(), fewest_kept) - fewest_kept) / 2);
  const std::set<std::size_t> cuts{0, most / 2, most};
  std::vector<RatioEstimate> estimates;
  for (const std::size_t cut : cuts) {
    estimates.push_back(estimate_trimmed(rounds, cut));
    estimates.back().choices = static_cast<double>(cuts.size());
  }
  if (estimates.size() == 1) return estimates.front();
  return std::ranges::min(estimates, {}, [](const RatioEstimate& own) {
    return own.interval().high / own.interval().low;
  });
}

}  // namespace wirelap
