#pragma once

// What stands at the top of a scorecard or a comparison.

#include <span>
#include <string>

#include "files/folders.hpp"
#include "reports/assessment.hpp"

namespace wirelap {

/// `kind`, and the campaign's name or the label if the launches have one.
std::string title_of(const std::string& kind, std::span<const Launches> jobs);

/// The hosts, the software, and the date.
NamedTexts describe_system(std::span<const Launches> jobs);

/// Where the job is one saved median, the launches that it was made of.
std::size_t launches_behind(const Launches& job);

/// As in "7 launches", or "5 to 7 launches for each job".
std::string count_launches(std::span<const Launches> jobs);

}  // namespace wirelap
