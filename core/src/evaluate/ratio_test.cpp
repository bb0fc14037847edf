#include "evaluate/ratio_test.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>
#include <vector>

namespace wirelap {
namespace {

constexpr double no_variance = 1e-30;

struct Spread {
  explicit Spread(std::span<const double> values)
      : count(static_cast<double>(values.size())),
        mean(std::reduce(values.begin(), values.end()) / count) {
    for (const double value : values) squares += std::pow(value - mean, 2);
  }
  [[nodiscard]] double variance_of_mean() const { return squares / (count - 1) / count; }

  double count;
  double mean;
  double squares = 0;
};

}  // namespace

Interval RatioEstimate::interval() const {
  const double half_width =
      boost::math::quantile(boost::math::students_t(freedom), 0.975) * std::sqrt(variance);
  return {std::exp(next - base - half_width), std::exp(next - base + half_width)};
}

double RatioEstimate::p_value(double threshold) const {
  const double beyond = std::abs(next - base) - std::log1p(threshold);
  if (variance <= no_variance) return beyond > 0 ? 0 : 1;
  return std::min(
      1.0, 2 * boost::math::cdf(boost::math::students_t(freedom), -beyond / std::sqrt(variance)));
}

RatioEstimate estimate_unpaired(std::span<const double> base, std::span<const double> next) {
  const Spread ours(base);
  const Spread theirs(next);
  if (base.size() < 2 || next.size() < 2) return {ours.mean, theirs.mean};
  const double variance = ours.variance_of_mean() + theirs.variance_of_mean();
  const auto share = [&](const Spread& side) {
    return std::pow(side.variance_of_mean() / variance, 2) / (side.count - 1);
  };
  return {ours.mean, theirs.mean, variance,
          variance > no_variance ? 1 / (share(ours) + share(theirs)) : 1};
}

std::size_t rounds_trimmed(std::size_t rounds) { return rounds < 6 ? 0 : (rounds - 2) / 4; }

RatioEstimate estimate_paired(std::span<const double> base, std::span<const double> next) {
  std::vector<std::pair<double, double>> rounds;  // The difference, and the base.
  for (std::size_t round = 0; round < base.size(); ++round)
    rounds.emplace_back(next[round] - base[round], base[round]);
  std::ranges::sort(rounds);
  const std::size_t cut = rounds_trimmed(rounds.size());
  const auto kept = std::span(rounds).subspan(cut, rounds.size() - 2 * cut);
  const auto count = static_cast<double>(kept.size());
  RatioEstimate estimate;
  for (const auto& [difference, own] : kept) {
    estimate.base += own / count;
    estimate.next += (own + difference) / count;
  }
  if (kept.size() < 2) return estimate;
  std::vector<double> winsorized;
  for (const auto& round : rounds)
    winsorized.push_back(std::clamp(round.first, kept.front().first, kept.back().first));
  estimate.variance = Spread(winsorized).squares / (count * (count - 1));
  // One fewer than Yuen has, whose tails are too thin for the levels that many cases call for.
  estimate.freedom = count - (cut > 0 ? 2 : 1);
  return estimate;
}

}  // namespace wirelap
