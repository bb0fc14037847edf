#pragma once

#include <wirelap/suites/axes.hpp>

namespace wirelap::axes {

inline constexpr Axis<bool> commutative{
    .name = "commutative",
    .help = "Also write rules that are right only for commutative reductions",
    .kind = AxisKind::setting};

inline constexpr Axis<bool> same_counts{
    .name = "same-counts",
    .help = "Also write rules that need all ranks to pass the same counts, even ignored ones",
    .kind = AxisKind::setting};

/// What a row of `tune` says of a range of sizes. The rows of single candidates lack this param.
enum class Outcome : unsigned char {
  rule,      ///< One of the library's algorithms wins, and is safe.
  library,   ///< The library's own choice stays.
  withheld,  ///< One that is not safe beats those that are.
  portable,  ///< wirelap's algorithm beats all of the library's.
};

inline constexpr Axis<Outcome> outcome{
    .name = "outcome", .placeholder = "rule|library|withheld|portable", .kind = AxisKind::label};

/// The last size of the range. The row's `bytes` is the first.
inline constexpr Axis<std::uint64_t> up_to{
    .name = "up-to", .parse = parse_size, .kind = AxisKind::label};

}  // namespace wirelap::axes
