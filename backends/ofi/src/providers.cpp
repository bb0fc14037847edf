#include "providers.hpp"

#include <algorithm>
#include <cstring>
#include <wirelap/ofi/endpoint.hpp>

namespace wirelap::ofi::detail {
namespace {

Info take_ownership(fi_info* info) {
  if (info == nullptr) throw std::bad_alloc();
  return {info, fi_freeinfo};
}

/// Offers exactly the mode and mr_mode bits that the transport implements.
Info get_info(const ProviderRequest& request, const std::string& provider) {
  const Info hints = take_ownership(fi_allocinfo());
  hints->caps = FI_TAGGED | request.caps;
  hints->mode = FI_CONTEXT | FI_CONTEXT2 | FI_ASYNC_IOV;
  hints->ep_attr->type = FI_EP_RDM;
  hints->tx_attr->msg_order = FI_ORDER_SAS | request.order;
  hints->rx_attr->msg_order = FI_ORDER_SAS | request.order;
  hints->tx_attr->op_flags = request.op_flags;
  hints->domain_attr->mr_mode =
      FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT | FI_MR_RAW;
  hints->domain_attr->threading = FI_THREAD_DOMAIN;
  hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
  hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
  hints->domain_attr->av_type = FI_AV_TABLE;
  if (!provider.empty()) hints->fabric_attr->prov_name = ::strdup(provider.c_str());
  fi_info* list = nullptr;
  const int code = fi_getinfo(FI_VERSION(1, 17), nullptr, nullptr, 0, hints.get(), &list);
  if (code == -FI_ENODATA) return nullptr;
  check(code, "fi_getinfo");
  return take_ownership(list);
}

Provider provider_of(const fi_info& info) {
  Provider provider{info.fabric_attr->prov_name,
                    info.domain_attr->name != nullptr ? info.domain_attr->name : "",
                    info.addr_format};
  const bool local_only = (info.caps & (FI_LOCAL_COMM | FI_REMOTE_COMM)) == FI_LOCAL_COMM;
  provider.reaches_other_hosts =
      !local_only && !provider.has(Quirk::stays_on_its_host) && !provider.on_loopback();
  return provider;
}

bool same(const Provider& a, const Provider& b) {
  return a.name == b.name && a.domain == b.domain && a.address_format == b.address_format;
}

}  // namespace

std::vector<Provider> find_providers() {
  std::vector<Provider> providers;
  const Info list = get_info({}, "");
  for (const fi_info* info = list.get(); info != nullptr; info = info->next) {
    const Provider provider = provider_of(*info);
    const auto known = [&](const Provider& other) { return same(provider, other); };
    if (std::ranges::none_of(providers, known)) providers.push_back(provider);
  }
  return providers;
}

Info request_info(const Provider& provider, const ProviderRequest& request) {
  const Info list = get_info(request, provider.name);
  for (const fi_info* info = list.get(); info != nullptr; info = info->next) {
    if (same(provider_of(*info), provider)) return take_ownership(fi_dupinfo(info));
  }
  return nullptr;
}

}  // namespace wirelap::ofi::detail
