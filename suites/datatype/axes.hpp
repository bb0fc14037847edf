#pragma once

#include <climits>
#include <wirelap/suites/axes.hpp>

namespace wirelap::axes {

inline constexpr Axis<std::uint64_t> count{.name = "count",
                                           .placeholder = "N",
                                           .help = "Blocks in a message",
                                           .default_text = "1000",
                                           .parse = count_between<1, INT_MAX>};

inline constexpr Axis<std::uint64_t> stride{
    .name = "stride",
    .placeholder = "N",
    .help = "Doubles from the start of one block to the next",
    .default_text = "24",
    .parse = count_between<1, INT_MAX>};

inline constexpr Axis<std::uint64_t> block{.name = "block",
                                           .placeholder = "N",
                                           .help = "Doubles in a block",
                                           .default_text = "1",
                                           .parse = count_between<1, INT_MAX>};

}  // namespace wirelap::axes
