#pragma once

// What a row keeps of its ranks in a large job. docs/reference/results.md tells users.

#include <wirelap/results/row.hpp>

namespace wirelap {

inline constexpr int most_ranks_listed = 256;

/// Metrics of a row whose `per_rank` is cut short, and the share of the ranks whose own time is at
/// most that.
inline constexpr std::pair<const char*, double> rank_quantiles[] = {  // NOLINT(*-c-arrays)
    {"rank_min_time", 0},    {"rank_p25_time", 0.25}, {"rank_p50_time", 0.5},
    {"rank_p75_time", 0.75}, {"rank_p99_time", 0.99}, {"rank_max_time", 1}};

/// Beyond `most_ranks_listed`, leaves in `per_rank` only the outliers and the quantiles.
void keep_telling_ranks(Row& row);

}  // namespace wirelap
