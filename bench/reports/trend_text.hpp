#pragma once

// What the reports of a trend share.

#include <string>

#include "verdicts/trend.hpp"

namespace wirelap {

/// The day in UTC, as in "2026-03-01".
std::string day_of(std::time_t time);
/// When the case's figure number `index` was measured.
std::time_t time_of(const Trend& trend, const CaseTrend& own, std::size_t index);
/// The case with its job, and with its ranks where cases differ in those.
std::string name_of(const Trend& trend, const CaseTrend& own);
/// A few words, such as "worse since 2026-03-01".
std::string verdict_on(const Trend& trend, const CaseTrend& own);
std::string headline_of(const Trend& trend);

/// Returns HTML: a chart for each case, in the order given.
std::string charts_of(const Trend& trend, std::span<const CaseTrend* const> cases);

}  // namespace wirelap
