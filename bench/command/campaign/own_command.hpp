#pragma once

// A job whose `command` is the user's own program, which writes no results. Its row is its wall
// time.

#include <wirelap/results/results.hpp>

#include "command/campaign/setup.hpp"

namespace wirelap::cli {

/// The key of the job's row, with `ranks` as its launcher tells, or 0.
CaseKey key_of_command(const Setup& setup, int ranks);

/// The results of one launch that ended with code 0.
Results results_of_command(const Registry& registry, const Setup& setup, const CaseKey& key,
                           Duration wall_time);

}  // namespace wirelap::cli
