#pragma once

// The plan that the patterns share.

#include <wirelap/suites/parts/pattern.hpp>

namespace wirelap::detail {

/// The axes of every pattern, then `own`.
std::vector<AnyAxis> pattern_axes(const std::vector<AnyAxis>& own);

/// Changes one case for a pattern's own reasons. It has its back end, mode and variant already.
using RefineCase = std::function<void(Case&, const OperationRecord&)>;

/// A group for each operation, combination of the axes' values, and size.
std::vector<Group> plan_pattern(const PlanRequest& request, const PatternInfo& pattern,
                                const RefineCase& refine = {});

inline bool is_portable(const Case& planned) {
  return planned.variant == variant_of(Implementation::portable);
}

/// The units of a pattern's `own` metrics, and of those that the shared parts add.
std::map<std::string, std::string> pattern_units(std::map<std::string, std::string> own);
/// The facts of every pattern that can fall short, and `own`.
std::vector<AnyFact> pattern_facts(std::vector<AnyFact> own = {});

}  // namespace wirelap::detail
