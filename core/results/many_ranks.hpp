#pragma once

// Which ranks' figures a row keeps in a large job. See docs/reference/results.md.

#include <wirelap/results/row.hpp>

namespace wirelap {

inline constexpr int most_ranks_listed = 256;

/// The metrics that a row gains when its `per_rank` is cut short, each with the quantile of the
/// ranks' times that it holds.
inline constexpr std::pair<const char*, double> rank_quantiles[] = {  // NOLINT(*-c-arrays)
    {"rank_min_time", 0},    {"rank_p25_time", 0.25}, {"rank_p50_time", 0.5},
    {"rank_p75_time", 0.75}, {"rank_p99_time", 0.99}, {"rank_max_time", 1}};

/// If `per_rank` has over `most_ranks_listed` ranks, keeps only the outliers and the quantiles.
void shorten_per_rank(Row& row);

}  // namespace wirelap
