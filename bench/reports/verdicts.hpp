#pragma once

// What `check` and `compare` have found, in each form that they print or save.

#include "reports/assessment.hpp"
#include "verdicts/acceptance.hpp"
#include "verdicts/compare.hpp"

namespace wirelap {

/// One for each subject. With several subjects, one with the verdict on them all comes first.
std::vector<Assessment> assessments_of(const Acceptance& acceptance);
/// Those as text, with the verdict on them all last.
std::string write_table(const Acceptance& acceptance);
std::string write_json(const Acceptance& acceptance);
std::string write_csv(const Acceptance& acceptance);
std::string write_junit(const Acceptance& acceptance);

std::string headline_of(const Comparison& comparison);
Assessment assessment_of(const Comparison& comparison);
std::string write_json(const Comparison& comparison);

}  // namespace wirelap
