#pragma once

#include <span>
#include <wirelap/job/job.hpp>

namespace wirelap {

/// Sums up where the ranks run, and warns of ranks that share a core or are not bound to one.
Placement assess(std::span<const Place> places);

}  // namespace wirelap
