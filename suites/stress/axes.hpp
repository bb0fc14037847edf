#pragma once

#include <wirelap/suites/axes.hpp>

namespace wirelap::axes {

enum class Partners : unsigned char { ring, pairwise, alltoall, random_ring, random_pairs };

inline constexpr Axis<Partners> partners{
    .name = "partners",
    .placeholder = "ring|pairwise|alltoall|random-ring|random-pairs",
    .help = "Who exchanges with whom; random-pairs gives the effective bisection bandwidth",
    .default_text = "ring"};

}  // namespace wirelap::axes

namespace wirelap::detail::stress_test {

inline constexpr std::uint64_t most_patterns = 1000;

inline bool is_random(const CaseKey& key) {
  return axes::partners.of(key) >= axes::Partners::random_ring;
}

/// Which random ring or pairing, called a pattern, a case measures, counted from 1. The rows of all
/// patterns are merged at the end of a run.
inline constexpr Axis<std::uint64_t> pattern_number{.name = "pattern",
                                                    .default_text = "0",
                                                    .parse = count_between<0, most_patterns>,
                                                    .kind = AxisKind::label};

/// How many messages a step sends to each random partner at once. Only large messages have it.
inline constexpr Axis<std::uint64_t> in_flight{
    .name = "in-flight", .parse = count_between<1, 8>, .kind = AxisKind::label};

}  // namespace wirelap::detail::stress_test

namespace wirelap::axes {

inline constexpr Axis<std::uint64_t> patterns{
    .name = "patterns",
    .placeholder = "N",
    .help = "How many random rings or pairings to draw",
    .default_text = "30",
    .parse = count_between<1, detail::stress_test::most_patterns>,
    .applies = [](const CaseKey& key, auto&) { return detail::stress_test::is_random(key); }};

inline constexpr Axis<bool> no_shift{
    .name = "no-shift",
    .help = "Keep the partners fixed",
    .applies = [](const CaseKey& key, auto&) { return partners.of(key) <= Partners::pairwise; }};

inline constexpr Axis<Duration> duration{.name = "duration",
                                         .placeholder = "DURATION",
                                         .help = "How long each case runs",
                                         .default_text = "200ms",
                                         .parse = parse_duration,
                                         .kind = AxisKind::setting};

}  // namespace wirelap::axes
