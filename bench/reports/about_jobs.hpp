#pragma once

// The text at the top of a scorecard or a comparison: what ran, where and when.

#include <span>
#include <string>

#include "files/launches.hpp"
#include "reports/assessment.hpp"

namespace wirelap {

/// Returns "KIND: NAME", with the campaign's name or else the label; only `kind` without either.
std::string title_of(const std::string& kind, std::span<const Launches> jobs);

/// Describes the hosts, the software and the dates of the launches.
NamedTexts describe_system(std::span<const Launches> jobs);

/// Returns text such as "7 launches" or "5 to 7 launches for each job".
std::string count_launches(std::span<const Launches> jobs);

/// Whether a verdict from this many launches is provisional. With none, it rests on no figure.
bool is_provisional(std::size_t launches);
/// The end of such a verdict's headline, as in "; provisional, from 2 launches". Otherwise empty.
std::string provisional_note(std::size_t launches);
std::string why_provisional();

/// A few words for a headline, such as "the results are incomplete".
std::string headline_of(const Damage& damage);

}  // namespace wirelap
