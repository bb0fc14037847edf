#pragma once

// Device memory, which libfabric calls heterogeneous memory, or HMEM.

#include <wirelap/ofi/endpoint.hpp>
#include <wirelap/results/facts.hpp>

namespace wirelap::ofi::detail {

/// Registers `pages`. `attributes` are filled in as for host memory, and this adds the device's
/// fields. If the provider takes the pages only as a dmabuf, its file descriptor stays open in
/// `dmabuf`. Throws `Unsupported` if libfabric lacks their kind.
fid_mr* register_on_device(const Endpoint& endpoint, const Pages& pages, fi_mr_attr attributes,
                           std::shared_ptr<int>& dmabuf);

/// Finds out whether device memory goes direct or through the host. Call it before fi_enable.
DevicePath settle_device_path(fid_ep& endpoint, const EndpointConfig& config, bool between_hosts);

}  // namespace wirelap::ofi::detail
