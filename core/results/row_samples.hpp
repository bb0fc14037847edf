#pragma once

#include <wirelap/results/row.hpp>
#include <wirelap/results/series.hpp>

namespace wirelap {

/// The samples of a row that was sampled in rounds, cut into its passes.
Series samples_in_passes(const Row& row);

}  // namespace wirelap
