#pragma once

// What the plans of several tests need.

#include <string>
#include <vector>
#include <wirelap/suites/axes.hpp>

namespace wirelap::detail {

/// Every size of `axis`, in the order given, each once.
std::vector<Size> chosen_sizes(const Settings& settings,
                               const Axis<axes::SizeRange>& axis = axes::sizes);

/// Returns the reason to skip a case in a job of one rank, and otherwise an empty string.
std::string without_two_ranks(int ranks);

}  // namespace wirelap::detail
