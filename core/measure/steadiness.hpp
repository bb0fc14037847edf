#pragma once

// What a row's samples tell of how steady the machine was. docs/reference/method.md gives the
// rules.

#include <vector>
#include <wirelap/measure/plan.hpp>
#include <wirelap/results/series.hpp>

namespace wirelap {

/// For each pass, its median over that of all `times`. It is exactly 1 unless the pass stands
/// apart: by over 10%, and by more than the noise within passes explains.
std::vector<double> pass_factors(const Series& times);

/// Notes in the row whether it met the precision, its two levels if it has them, and whether drift
/// spoils it. `times` are its samples.
void judge_samples(Row& row, const Series& times, const Sampling& sampling);

}  // namespace wirelap
