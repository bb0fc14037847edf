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

/// How many of `costs` are beyond all of `others`, and tenfold their median. No drift explains
/// that.
std::size_t count_tenfold(const std::vector<double>& costs, const std::vector<double>& others) {
  const double least = std::max(median(others) + std::log(10) - 1e-9, std::ranges::max(others));
  return static_cast<std::size_t>(
      std::ranges::count_if(costs, [&](double own) { return own > least; }));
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
  return side != 0 && share_their_range(costs, middle.ratio()) ? middle : all;
}

}  // namespace

std::optional<double> weigh(const Costs& costs, double threshold, CaseComparison& result) {
  RatioEstimate estimate = costs.is_paired ? estimate_rounds(costs, threshold, result)
                                           : estimate_unpaired(costs.base, costs.next);
  // One tenfold launch among several may be a stall of the machine. Two, or the only one, are not.
  const std::size_t slow = count_tenfold(costs.next, costs.base);
  const RatioEstimate all = costs.is_paired ? estimate_untrimmed(costs.base, costs.next) : estimate;
  if (slow >= std::min<std::size_t>(2, costs.next.size()) && side_of(all.ratio(), threshold) > 0) {
    result.verdict = Verdict::slower;
    if (side_of(estimate.ratio(), threshold) <= 0) estimate = all;
  } else if (count_tenfold(costs.base, costs.next) == costs.base.size() &&
             side_of(all.ratio(), threshold) < 0) {
    result.verdict = Verdict::faster;
  }
  result.ratio = estimate.ratio();
  result.is_worse = estimate.ratio() > 1;
  result.rounds = costs.is_paired ? costs.base.size() : 0;
  result.trimmed = estimate.trimmed;
  if (estimate.freedom == 0) return std::nullopt;
  result.ci = estimate.interval();
  if (result.verdict != Verdict::unclear) return std::nullopt;
  if (side_of(result.ci->low, threshold) == 0 && side_of(result.ci->high, threshold) == 0)
    result.verdict = Verdict::same;
  return estimate.p_value(threshold);
}

}  // namespace wirelap
