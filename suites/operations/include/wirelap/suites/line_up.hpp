#pragma once

// What a kernel needs around its timed code: a barrier, empty messages, and the case's mode.

#include <wirelap/plan/common_axes.hpp>
#include <wirelap/portable/collectives.hpp>

namespace wirelap {

/// The tag of wirelap's own empty messages, such as acknowledgements.
inline constexpr int signal_tag = max_user_tag + 1;

inline constexpr Buffer no_data{};

/// Runs a barrier over the transport under test. It is the same barrier in both modes.
template <Messaging Net>
void line_up(Net& net) {
  net.call(op::Barrier{});
}

/// Sets the network's mode and its way of waiting (`--wait`) to those of the case.
template <Messaging Net>
void adopt_mode(Net& net, const CaseKey& key) {
  net.set_mode(key.mode, axes::wait.of(key));
}

}  // namespace wirelap
