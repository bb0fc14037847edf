#pragma once

// What `check`, `compare` and `trend` have found, in each form that they print or save.

#include "reports/assessment.hpp"
#include "verdicts/acceptance.hpp"
#include "verdicts/compare.hpp"
#include "verdicts/trend.hpp"

namespace wirelap {

/// One for each subject. With several subjects, one with the verdict on them all comes first.
std::vector<Assessment> assessments_of(const Acceptance& acceptance);
std::string write_json(const Acceptance& acceptance);
std::string write_csv(const Acceptance& acceptance);
std::string write_junit(const Acceptance& acceptance);
std::string write_prometheus(const Acceptance& acceptance, const std::filesystem::path& file);

std::string headline_of(const Comparison& comparison);
Assessment assessment_of(const Comparison& comparison);
std::string write_json(const Comparison& comparison);
std::string write_csv(const Comparison& comparison);
std::string write_junit(const Comparison& comparison);

Assessment assessment_of(const Trend& trend);
std::string write_json(const Trend& trend);
std::string write_csv(const Trend& trend);

}  // namespace wirelap
