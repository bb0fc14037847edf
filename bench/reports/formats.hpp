#pragma once

// The reports of a run that people read.

#include <string>
#include <wirelap/plan/registry.hpp>
#include <wirelap/results/results.hpp>

namespace wirelap {

/// Returns one HTML page without scripts. `warnings` are added to the results' own.
std::string write_html(const Results& results, const Registry& registry,
                       std::vector<std::string> warnings = {});

/// Returns tables of 100 columns, and then the summary. The registry supplies each test's view.
std::string write_table(const Results& results, const Registry& registry, bool per_rank = false);
/// Returns only the summary, in at most 40 lines.
std::string write_summary(const Results& results, const Registry& registry);

}  // namespace wirelap
