#include "verdicts/warnings.hpp"

#include <set>
#include <wirelap/results/facts.hpp>

namespace wirelap {

std::vector<Warning> row_warnings_of(const Results& results) {
  std::set<std::string_view> seen;
  std::vector<Warning> warnings;
  for (const Row& row : results.rows) {
    for (const Warning& warning : row.warnings) {
      if (!is_about_samples(warning) && seen.insert(warning).second) {
        warnings.push_back(warning);
      }
    }
  }
  return warnings;
}

std::vector<Warning> warnings_of(const Results& results) {
  std::vector<Warning> warnings = row_warnings_of(results);
  for (const Context& context : results.contexts()) {
    const std::string unsteady = facts::run::unsteady.text(context.run);
    const std::string whose =
        results.merged_from.empty() ? "" : facts::run::label.text(context.run) + ": ";
    if (!unsteady.empty()) warnings.emplace_back(whose + unsteady);
  }
  return warnings;
}

}  // namespace wirelap
