#pragma once

#include <wirelap/suites/axes.hpp>

namespace wirelap::axes {

enum class Load : unsigned char { none, incast, alltoall };

inline constexpr Axis<Load> load{.name = "load",
                                 .placeholder = "none|incast|alltoall",
                                 .help = "The other ranks' traffic; none is always measured too",
                                 .default_text = "incast,alltoall",
                                 .kind = AxisKind::list};

inline constexpr Axis<std::uint64_t> load_size{
    .name = "load-size",
    .placeholder = "BYTES",
    .help = "The size of the flooding messages",
    .default_text = "64K",
    .parse = parse_size,
    .applies = [](const CaseKey& key, auto&) { return load.find(key) != Load::none; }};

}  // namespace wirelap::axes
