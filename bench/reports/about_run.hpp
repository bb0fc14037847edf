#pragma once

// What is said of a run as a whole.

#include <string>
#include <vector>
#include <wirelap/results/results.hpp>

#include "reports/assessment.hpp"

namespace wirelap {

/// As in "8 ranks on 2 hosts".
std::string job_of(const Context& context);
/// As in "OSU 5.8, read from old.log".
std::string origin_of_log(const Context& context);
/// "2026-03-01 14:05 UTC" for a date as results hold it.
std::string to_the_minute(std::string date);
std::string date_of(const Context& context);
/// Each back end's name, and its library and components.
NamedTexts libraries_of(const Context& context);
/// The version, the job and the clock, and then the libraries.
std::vector<std::string> header_of(const Context& context);

/// Empty unless the samples lie too close together in time for an interval to see drift.
std::string drift_caveat(const Results& results);
/// How many rows there are, and how they fared.
std::string tally_of(const Results& results);

}  // namespace wirelap
