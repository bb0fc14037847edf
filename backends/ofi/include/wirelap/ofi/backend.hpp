#pragma once

#include <wirelap/plan/registry.hpp>

namespace wirelap::ofi::detail {
bool has_nic(const CaseKey& key, const OperationEntry& entry);
}

namespace wirelap::axes {

/// `--domain` is a single setting, and not a list of values, since it may name a NIC twice.
inline constexpr Axis<std::string> domain{.name = "domain",
                                          .placeholder = "LIST",
                                          .help =
                                              "NICs for libfabric, as `wirelap info` names them, "
                                              "for a host's ranks in turn. By default the nearest",
                                          .kind = AxisKind::setting,
                                          .applies = ofi::detail::has_nic};

}  // namespace wirelap::axes

namespace wirelap::ofi {

/// Adds the `ofi` back end: raw libfabric, on any provider with reliable tagged messages.
void add_backend(Registry& registry);

}  // namespace wirelap::ofi
