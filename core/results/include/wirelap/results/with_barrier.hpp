#pragma once

// Between barriers, a rank that leaves a collective early waits in the barrier instead. So a
// shorter time in the call is a gain only if the call and its barrier together are shorter too.

#include <wirelap/results/row.hpp>

namespace wirelap {

/// The metric of a call and the barrier that follows it.
inline constexpr const char* time_with_barrier = "time_with_barrier";

/// The call's share of `time_with_barrier`, which holds when the machine changes its speed. Nothing
/// for a row that was not timed between barriers.
std::optional<double> share_in_call(const Row& row);

/// Whether at least half of what the faster call saves is still saved with the barrier. `ratio` is
/// of the calls' times, faster over slower.
bool saves_half_with_barrier(double ratio, double share_of_faster, double share_of_slower);

/// Whether that holds, and something is saved even if the ratio is `highest`. Of a factor above 2,
/// its cube root must be left too, since a small saving beside a long barrier bears out no large
/// factor.
bool is_faster_with_barrier(double ratio, double highest, double share_of_faster,
                            double share_of_slower);

}  // namespace wirelap
