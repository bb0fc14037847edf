#pragma once

#include <wirelap/plan/common_axes.hpp>
#include <wirelap/suites/portable/collectives.hpp>

namespace wirelap {

/// The tag of the harness's own empty messages: acknowledgements and the like.
inline constexpr int signal_tag = max_user_tag + 1;

inline constexpr Buffer no_data{};

/// Completes a collective before it returns, whatever the mode: natively, or else portably.
template <Messaging Net, class Op>
void call_collective(Net& net, const Op& op, [[maybe_unused]] Buffer scratch = {}) {
  if constexpr (Performs<Net, Op>) {
    net.call(op);
  } else {
    const Mode mode = net.mode();
    net.set_mode(Mode::blocking, net.wait());
    portable::run(net, op, scratch).start();
    net.set_mode(mode, net.wait());
  }
}

/// A barrier over the transport under test, the same one in both modes.
template <Messaging Net>
void line_up(Net& net) {
  call_collective(net, op::Barrier{});
}

/// The mode and the way of waiting that a case asks for.
template <Messaging Net>
void adopt_mode(Net& net, const CaseKey& key) {
  net.set_mode(key.mode, axes::wait.of(key));
}

}  // namespace wirelap
