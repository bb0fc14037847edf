#pragma once

#include <wirelap/plan/common_axes.hpp>
#include <wirelap/portable/collectives.hpp>

namespace wirelap {

/// The tag of the harness's own empty messages: acknowledgements and the like.
inline constexpr int signal_tag = max_user_tag + 1;

inline constexpr Buffer no_data{};

/// A barrier over the transport under test, the same one in both modes.
template <Messaging Net>
void line_up(Net& net) {
  net.call(op::Barrier{});
}

/// The mode and the way of waiting that a case asks for.
template <Messaging Net>
void adopt_mode(Net& net, const CaseKey& key) {
  net.set_mode(key.mode, axes::wait.of(key));
}

}  // namespace wirelap
