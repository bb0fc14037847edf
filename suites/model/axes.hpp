#pragma once

#include <wirelap/suites/axes.hpp>

namespace wirelap::detail::model_test {

/// What a row is for. Finished results hold only the first three kinds, and rows not measured.
enum class Purpose : unsigned char {
  curve,   ///< A ping-pong at one of the sizes from which the search starts.
  change,  ///< The first size of a new protocol.
  loggp,   ///< The fit to one protocol's range of sizes.
  probe,   ///< A ping-pong at a size inside a suspect step, to narrow the step down.
  edge,    ///< A ping-pong on either side of a step that is one byte wide.
  single,  ///< For a fit: one message and the reply.
  burst,   ///< For a fit: `burst_sends` messages back to back, and the reply.
  spaced,  ///< For a fit: a burst with a pause between the sends, and the reply.
};

inline constexpr Axis<Purpose> purpose{
    .name = "series",
    .placeholder = "curve|switch|loggp|probe|edge|single|burst|spaced",
    .kind = AxisKind::label};

/// The number of a case's `Trial`, which tells apart repeated measurements of one size.
inline constexpr Axis<std::uint64_t> trial_number{.name = "trial",
                                                  .default_text = "0",
                                                  .parse = count_between<0, 1'000'000'000>,
                                                  .kind = AxisKind::label};

}  // namespace wirelap::detail::model_test
