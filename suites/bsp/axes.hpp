#pragma once

#include <wirelap/suites/axes.hpp>

namespace wirelap::axes {

/// Each value gives a fit of its own. Only the rows of fits have the value in their keys.
inline constexpr Axis<std::uint64_t> max_h{.name = "max-h",
                                           .placeholder = "N",
                                           .help = "The largest h-relation, in doubles",
                                           .default_text = "256",
                                           .parse = count_between<0, 100'000>,
                                           .kind = AxisKind::list};

inline constexpr Axis<bool> include_self{.name = "include-self",
                                         .help = "Count a rank among its own destinations"};

enum class BspSeries : unsigned char { empty, full, by_size, by_count, size_fit, count_fit };

inline constexpr Axis<BspSeries> bsp_series{
    .name = "series",
    .placeholder = "empty|full|size|count|size-fit|count-fit",
    .kind = AxisKind::label};

/// The doubles that each rank sends, and receives, in one superstep.
inline constexpr Axis<std::uint64_t> h{.name = "h", .parse = max_h.parse, .kind = AxisKind::label};

}  // namespace wirelap::axes
