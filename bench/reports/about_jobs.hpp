#pragma once

// The text at the top of a scorecard or a comparison: what ran, where and when.

#include <span>
#include <string>

#include "files/folders.hpp"
#include "reports/assessment.hpp"

namespace wirelap {

/// Returns "KIND: NAME", with the campaign's name or else the label; only `kind` without either.
std::string title_of(const std::string& kind, std::span<const Launches> jobs);

/// Describes the hosts, the software and the dates of the launches.
NamedTexts describe_system(std::span<const Launches> jobs);

/// The number of the job's launches. A lone saved median counts as those that it was made from.
std::size_t launches_behind(const Launches& job);

/// Returns text such as "7 launches" or "5 to 7 launches for each job".
std::string count_launches(std::span<const Launches> jobs);

}  // namespace wirelap
