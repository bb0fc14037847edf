#pragma once

// What a row's samples tell of how steady the machine was. docs/reference/method.md gives the
// rules.

#include <vector>
#include <wirelap/measure/plan.hpp>
#include <wirelap/results/series.hpp>

namespace wirelap {

/// Returns each pass's median over the median of all `times`. A factor is exactly 1 unless its pass
/// differs by over 10%, and by more than the noise within passes explains.
std::vector<double> pass_factors(const Series& times);

/// Notes in the row whether it met the precision, whether its samples lie at two levels, and
/// whether the machine was unsteady. `times` are the row's samples.
void judge_samples(Row& row, const Series& times, const Sampling& sampling);

}  // namespace wirelap
