#include "verdicts/warnings.hpp"

#include <set>

#include "results/precision.hpp"
#include "results/run_keys.hpp"

namespace wirelap {

std::vector<std::string> row_warnings_of(const Results& results) {
  std::set<std::string_view> seen;
  std::vector<std::string> warnings;
  for (const Row& row : results.rows) {
    for (const std::string& warning : row.warnings) {
      if (!is_about_samples(warning) && seen.insert(warning).second) {
        warnings.push_back(warning);
      }
    }
  }
  return warnings;
}

std::vector<std::string> warnings_of(const Results& results) {
  std::vector<std::string> warnings = row_warnings_of(results);
  for (const Context& context : results.contexts()) {
    const std::string unsteady = text_of(context.run, run_keys::unsteady);
    const std::string whose =
        results.merged_from.empty() ? "" : text_of(context.run, "label") + ": ";
    if (!unsteady.empty()) warnings.push_back(whose + unsteady);
  }
  return warnings;
}

}  // namespace wirelap
