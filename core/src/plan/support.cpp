#include "plan/support.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace wirelap {

std::string why_unsupported(const Registry& registry, const Case& planned, const Limits& limits) {
  if (!planned.skip.empty()) return planned.skip;
  const CaseKey& key = planned.key;
  if (registry.find_case_kernel(planned) == nullptr)
    return fmt::format("the {} back end has no '{}'", family_of(key.backend), key.op);
  return planned.demands.unmet_by(key.backend, limits);
}

std::string Demands::unmet_by(const std::string& backend, const Limits& limits) const {
  if (std::string why = limits.lacking(abilities); !why.empty()) return why;
  if (message > limits.message)
    return fmt::format("{} takes at most {} bytes in one call", backend, limits.message);
  if (confirmed_write && !limits.without_remote_completion.empty())
    return limits.without_remote_completion;
  if (confirmed_write > limits.remote_put) {
    return fmt::format("{} confirms writes of at most {} bytes; local completion takes more",
                       backend, limits.remote_put);
  }
  if (in_flight > limits.in_flight) return backend + " has too short a queue";
  if (const std::size_t most = std::min(limits.unexpected, limits.in_flight); unmatched > most) {
    return fmt::format("{} can keep at most {} portable operations in flight; lower --iterations",
                       backend, most);
  }
  return "";
}

}  // namespace wirelap
