#include "verdicts/case_verdict.hpp"

#include <algorithm>
#include <cmath>
#include <wirelap/results/statistics.hpp>

#include "verdicts/ratio_test.hpp"

namespace wirelap {
namespace {

/// 1 if `ratio` is above the threshold, -1 if it is below its inverse, and otherwise 0.
int side_of(double ratio, double threshold) {
  return ratio > 1 + threshold ? 1 : ratio < 1 / (1 + threshold) ? -1 : 0;
}

/// How many more of `costs` than of `others` are tenfold the median of `others`. No drift explains
/// that.
std::ptrdiff_t count_tenfold(const std::vector<double>& costs, const std::vector<double>& others) {
  const auto is_tenfold = [least = median(others) + std::log(10) - 1e-9](double own) {
    return own > least;
  };
  return std::ranges::count_if(costs, is_tenfold) - std::ranges::count_if(others, is_tenfold);
}

/// Whether each side has been about as slow, and as fast, as the other, once `ratio` is allowed
/// for. A round that strays is then one in which the machine changed its speed.
bool share_their_range(const Costs& costs, double ratio) {
  const auto [base_low, base_high] = std::ranges::minmax(costs.base);
  const auto [new_low, new_high] = std::ranges::minmax(costs.next);
  const double slack = std::log(1.25);
  return std::abs(new_low - base_low - std::log(ratio)) < slack &&
         std::abs(new_high - base_high - std::log(ratio)) < slack;
}

/// Leaves stray rounds out only where that hides nothing. A side may be slow, or fast, now and
/// then.
RatioEstimate estimate_rounds(const Costs& costs, double threshold, CaseComparison& result) {
  const RatioEstimate middle = estimate_paired(costs.base, costs.next);
  const RatioEstimate all = estimate_untrimmed(costs.base, costs.next);
  const int side = side_of(middle.ratio(), threshold);
  if (side == side_of(all.ratio(), threshold)) return middle;
  result.middle_and_all = {middle.ratio(), all.ratio()};
  const bool may_stand = side > 0 || (side < 0 && side_of(all.ratio(), threshold) == 0);
  return may_stand && share_their_range(costs, middle.ratio()) ? middle : all;
}

}  // namespace

std::optional<double> weigh(const Costs& all, const Costs& rounds, double threshold,
                            CaseComparison& result) {
  const auto side = [&](const RatioEstimate& own) { return side_of(own.ratio(), threshold); };
  RatioEstimate whole = estimate_unpaired(all.base, all.next);
  // Launches that have no partner in their round must not take a slowdown away with them.
  const bool is_paired =
      !rounds.base.empty() && side(whole) <= side(estimate_untrimmed(rounds.base, rounds.next));
  RatioEstimate estimate = is_paired ? estimate_rounds(rounds, threshold, result) : whole;
  if (is_paired) whole = estimate_untrimmed(rounds.base, rounds.next);
  // One tenfold launch among several may be a stall of the machine. Two, or the only one, are not.
  if (count_tenfold(all.next, all.base) >= std::min<std::ptrdiff_t>(2, std::ssize(all.next)) &&
      side(whole) > 0) {
    result.verdict = Verdict::slower;
    if (side(estimate) <= 0) estimate = whole;
  } else if (count_tenfold(all.base, all.next) == std::ssize(all.base) && side(whole) < 0) {
    result.verdict = Verdict::faster;
  }
  result.ratio = estimate.ratio();
  result.is_worse = estimate.ratio() > 1;
  result.rounds = is_paired ? rounds.base.size() : 0;
  result.trimmed = estimate.trimmed;
  if (estimate.freedom == 0) return std::nullopt;
  result.ci = estimate.interval();
  if (result.verdict != Verdict::unclear) return std::nullopt;
  if (side_of(result.ci->low, threshold) == 0 && side_of(result.ci->high, threshold) == 0)
    result.verdict = Verdict::same;
  return estimate.p_value(threshold);
}

}  // namespace wirelap
