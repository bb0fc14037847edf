#pragma once

// What `check` and `compare` have found, in each form that they print or save.

#include "reports/assessment.hpp"
#include "verdicts/acceptance.hpp"
#include "verdicts/compare.hpp"

namespace wirelap {

Assessment assessment_of(const Acceptance& acceptance);
std::string write_json(const Acceptance& acceptance);
std::string write_csv(const Acceptance& acceptance);
std::string write_junit(const Acceptance& acceptance);

Assessment assessment_of(const Comparison& comparison);
std::string write_json(const Comparison& comparison);

}  // namespace wirelap
