#pragma once

// The plan that the patterns share.

#include <wirelap/suites/parts/pattern.hpp>

namespace wirelap::detail {

/// The axes of every pattern, then `own`.
std::vector<AnyAxis> pattern_axes(const std::vector<AnyAxis>& own);

/// Lets a pattern adjust one case, whose back end, mode and variant are already set.
using RefineCase = std::function<void(Case&, const OperationRecord&)>;

/// Returns a group for each operation, combination of the axes' values, and size.
std::vector<Group> plan_pattern(const PlanRequest& request, const PatternInfo& pattern,
                                const RefineCase& refine = {});

inline bool is_portable(const Case& planned) {
  return planned.variant == variant_of(Implementation::portable);
}

/// The units of a pattern's `own` metrics, and of those that the shared parts add.
std::map<std::string, std::string> pattern_units(std::map<std::string, std::string> own);
/// Returns `own`, and the facts with a `Shortfall` that every pattern has.
std::vector<AnyFact> pattern_facts(std::vector<AnyFact> own = {});

}  // namespace wirelap::detail
