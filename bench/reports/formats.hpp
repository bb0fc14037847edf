#pragma once

#include <string>
#include <wirelap/plan/registry.hpp>
#include <wirelap/results/results.hpp>

namespace wirelap {

/// One file without scripts. `warnings` are added to the results' own.
std::string write_html(const Results& results, const Registry& registry,
                       std::vector<std::string> warnings = {});

/// For a person, in 100 columns. The registry supplies each test's view. It ends with the summary.
std::string write_table(const Results& results, const Registry& registry, bool per_rank = false);
/// What the results come to, in at most 40 lines.
std::string write_summary(const Results& results, const Registry& registry);

}  // namespace wirelap
