#pragma once

// What libfabric calls heterogeneous memory, or HMEM.

#include <wirelap/ofi/endpoint.hpp>
#include <wirelap/results/facts.hpp>

namespace wirelap::ofi::detail {

/// Registers `pages`. `attributes` are filled in as for host memory, and this adds the device's
/// fields. If the provider takes the pages only as a dmabuf, that stays open in `dmabuf`. Throws
/// `Unsupported` if libfabric lacks their kind.
fid_mr* register_on_device(const Endpoint& endpoint, const Pages& pages, fi_mr_attr attributes,
                           std::shared_ptr<int>& dmabuf);

/// For `Endpoint::device_path`, before the endpoint is enabled.
DevicePath settle_device_path(fid_ep& endpoint, const EndpointConfig& config, bool between_hosts);

}  // namespace wirelap::ofi::detail
