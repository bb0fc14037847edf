#pragma once

#include <wirelap/results/row.hpp>
#include <wirelap/results/series.hpp>

namespace wirelap {

/// The row's samples, cut into its passes. Only for a row whose group was sampled in rounds.
Series samples_in_passes(const Row& row);

}  // namespace wirelap
