#pragma once

// Text that describes a run as a whole, for the header and the summary of a report.

#include <string>
#include <vector>
#include <wirelap/results/results.hpp>

#include "reports/assessment.hpp"

namespace wirelap {

/// Describes the job, as in "8 ranks on 2 hosts".
std::string job_of(const Context& context);
/// Describes an imported log, as in "OSU 5.8, read from old.log".
std::string origin_of_log(const Context& context);
/// Turns "2026-03-01T14:05:09Z" into "2026-03-01 14:05 UTC". Returns other text unchanged.
std::string to_the_minute(std::string date);
std::string date_of(const Context& context);
/// Each back end's name, and its library and components.
NamedTexts libraries_of(const Context& context);
/// The lines above a run's tables: version, job and clock, and then libraries and devices.
std::vector<std::string> header_of(const Context& context);

/// A caveat if the samples lie too close in time for an interval to show drift; otherwise empty.
std::string drift_caveat(const Results& results);
/// The closing count, which starts as in "12 rows: 10 ok, 2 skipped, 0 failed."
std::string tally_of(const Results& results);

}  // namespace wirelap
