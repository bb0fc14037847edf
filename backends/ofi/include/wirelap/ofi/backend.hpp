#pragma once

#include <wirelap/measure/registry.hpp>

namespace wirelap::ofi::detail {
bool has_nic(const CaseKey& key, const OperationEntry& entry);
}

namespace wirelap::axes {

inline constexpr Axis<std::string> domain{
    .name = "domain",
    .placeholder = "NAME",
    .help = "The NIC for libfabric, as `wirelap info` names it",
    .kind = AxisKind::setting,
    .applies = ofi::detail::has_nic};

}  // namespace wirelap::axes

namespace wirelap::ofi {

/// Adds the `ofi` back end: raw libfabric, on any provider with reliable tagged messages.
void add_backend(Registry& registry);

}  // namespace wirelap::ofi
