#pragma once

// The synchronisation around a batch of one-sided operations.

#include <wirelap/suites/line_up.hpp>
#include <wirelap/suites/operation.hpp>

namespace wirelap::detail {

/// Returns `epoch` without its put, get or atomic, so that this rank only synchronises.
inline op::Epoch without_access(op::Epoch epoch) {
  epoch.access = {};
  return epoch;
}

/// Ends a batch with an empty message from origin to target. A passive target waits here for that
/// message, which keeps its library progressing.
template <Messaging Net>
Task release_target(Net& net, const Site& site) {
  if (site.origin && site.target) {
    co_await net.exchange(site.peer, no_data, site.peer, no_data, signal_tag);
  } else if (site.origin) {
    co_await net.send(site.peer, no_data, signal_tag);
  } else {
    net.follow({site.peer, no_data, signal_tag});
  }
}

/// Waits until puts that completed only locally have arrived.
template <Messaging Net>
Task flush_puts([[maybe_unused]] Net& net, const Site& site, const Slot& slot) {
  if constexpr (OneSided<Net>) {
    const op::Flush flush{site.peer, slot.remote.region};
    if (site.completion == Completion::local) co_await net.perform(flush);
  }
  co_return;
}

}  // namespace wirelap::detail
