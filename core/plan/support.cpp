#include "plan/support.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/plan/common_axes.hpp>

namespace wirelap {

Reason why_unsupported(const Registry& registry, const Case& planned, const Limits& limits) {
  if (!planned.skip.empty()) return planned.skip;
  const CaseKey& key = planned.key;
  if (registry.find_kernel(planned) == nullptr)
    return fmt::format("the {} back end has no '{}'", family_of(key.backend), key.op);
  return planned.demands.unmet_by(key.backend, limits);
}

Reason why_not_timed(const Case& planned, const Limits& limits, const Placement& placement) {
  const bool waits_in_library = planned.demands.waits_in_library ||
                                planned.key.mode == Mode::blocking ||
                                axes::wait.of(planned) == Wait::native;
  if (!waits_in_library || limits.waits_yield || !placement.oversubscribed) return "";
  return {fmt::format(
              "ranks share a core, and a rank that waits in {} keeps it, so the time would be the "
              "scheduler's; give each rank a core",
              planned.key.backend),
          ReasonCode::shared_core};
}

Reason Demands::unmet_by(const std::string& backend, const Limits& limits) const {
  if (std::string why = limits.lacking(abilities); !why.empty()) return why;
  if (message > limits.message)
    return {fmt::format("{} takes at most {} bytes in one call", backend, limits.message),
            ReasonCode::too_large};
  if (confirmed_write && !limits.without_remote_completion.empty())
    return limits.without_remote_completion;
  if (confirmed_write > limits.remote_put) {
    return {fmt::format("{} confirms writes of at most {} bytes; local completion takes more",
                        backend, limits.remote_put),
            ReasonCode::too_large};
  }
  if (in_flight > limits.in_flight) return backend + " has too short a queue";
  if (backlog > limits.in_flight && !limits.takes_backlog) {
    return fmt::format("{} stalls with over {} messages posted at once; use a smaller window",
                       backend, limits.in_flight);
  }
  if (const std::size_t most = limits.most_unmatched(early_messages); unmatched > most) {
    return {fmt::format("{} can keep at most {} portable operations in flight; lower --iterations",
                        backend, most),
            ReasonCode::too_large};
  }
  return "";
}

}  // namespace wirelap
