#pragma once

#include <span>
#include <wirelap/job/job.hpp>

namespace wirelap {

/// Sums up where the ranks run, with a warning for whatever spoils a measurement.
Placement assess(std::span<const Place> places);

}  // namespace wirelap
