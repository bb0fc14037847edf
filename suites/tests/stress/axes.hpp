#pragma once

#include <wirelap/suites/axes.hpp>

namespace wirelap::axes {

enum class Partners : unsigned char { ring, pairwise, alltoall };

inline constexpr Axis<Partners> partners{.name = "partners",
                                         .placeholder = "ring|pairwise|alltoall",
                                         .help = "Who exchanges with whom",
                                         .default_text = "ring"};

inline constexpr Axis<bool> no_shift{
    .name = "no-shift",
    .help = "Keep the partners fixed",
    .applies = [](const CaseKey& key, auto&) { return partners.of(key) != Partners::alltoall; }};

inline constexpr Axis<Duration> duration{.name = "duration",
                                         .placeholder = "DURATION",
                                         .help = "How long each case runs",
                                         .default_text = "200ms",
                                         .parse = parse_duration,
                                         .kind = AxisKind::setting};

}  // namespace wirelap::axes
