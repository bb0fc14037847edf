#include <fmt/format.h>

#include <array>
#include <wirelap/ofi/config.hpp>
#include <wirelap/ofi/quirks.hpp>

#include "job/host.hpp"

namespace wirelap::ofi::detail {

const char* Confirmation::name() const {
  constexpr std::array names{"local only", "local", "delivery-complete", "read-back",
                             "acknowledged"};
  return names[static_cast<std::size_t>(method)];
}

Reason why_unsupported(const op::Atomic& op, const EndpointConfig& config,
                       std::size_t bytes_per_call, bool peer_on_this_host) {
  if (!config.limits.without_atomics.empty()) return config.limits.without_atomics;
  const std::string provider = config.provider();
  const bool fetches = op.kind != op::Atomic::Kind::accumulate;
  if (fetches && has_quirk(provider, Quirk::crashes_on_fetching_atomics)) {
    return provider + " crashes on atomics that fetch";
  }
  if (bytes_per_call == 0)
    return provider + " has no such atomic for this type; try another --type";
  // The excess would wait in the transport's own queue, and the figure would time that queue.
  const std::size_t calls = std::max(config.limits.in_flight, config.most_calls_for_atomic);
  if (const std::size_t most = bytes_per_call * calls; op.operand.size > most) {
    return {fmt::format("{} can have atomics on at most {} bytes in flight", provider, most),
            ReasonCode::too_large};
  }
  const QuirkRow* via_shm = find_quirk(provider, Quirk::passes_local_atomics_to_shm);
  if (via_shm != nullptr && !fetches && op.completion == Completion::remote && peer_on_this_host &&
      environment("FI_EFA_ENABLE_SHM_TRANSFER") != "0") {
    return std::string(via_shm->reason);
  }
  return {};
}

}  // namespace wirelap::ofi::detail
