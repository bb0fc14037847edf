#include "providers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <wirelap/error.hpp>

namespace wirelap::ofi::detail {
namespace {

/// Some providers report queues without end, and the completion queue must hold both of them.
constexpr std::size_t deepest_queue = 8192;

/// What to ask for beyond tagged messages.
struct Wish {
  std::uint64_t caps = 0;
  std::uint64_t order = 0;
  std::uint64_t completion = 0;
};

Info own(fi_info* info) {
  if (info == nullptr) throw std::bad_alloc();
  return {info, fi_freeinfo};
}

/// Offers exactly the mode and mr_mode bits that the transport implements.
Info query(const Wish& wish, const std::string& provider) {
  const Info hints = own(fi_allocinfo());
  hints->caps = FI_TAGGED | wish.caps;
  hints->mode = FI_CONTEXT | FI_CONTEXT2 | FI_ASYNC_IOV;
  hints->ep_attr->type = FI_EP_RDM;
  hints->tx_attr->msg_order = FI_ORDER_SAS | wish.order;
  hints->rx_attr->msg_order = FI_ORDER_SAS | wish.order;
  hints->tx_attr->op_flags = wish.completion;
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
  return own(list);
}

Provider provider_of(const fi_info& info) {
  Provider provider{info.fabric_attr->prov_name,
                    info.domain_attr->name != nullptr ? info.domain_attr->name : "",
                    info.addr_format};
  const bool local_only = (info.caps & (FI_LOCAL_COMM | FI_REMOTE_COMM)) == FI_LOCAL_COMM;
  provider.reaches_other_hosts =
      !local_only && provider.name != "shm" && provider.name != "sm2" && provider.domain != "lo";
  return provider;
}

bool same(const Provider& a, const Provider& b) {
  return a.name == b.name && a.domain == b.domain && a.address_format == b.address_format;
}

Info grant(const Provider& provider, const Wish& wish) {
  const Info list = query(wish, provider.name);
  for (const fi_info* info = list.get(); info != nullptr; info = info->next) {
    if (same(provider_of(*info), provider)) return own(fi_dupinfo(info));
  }
  return nullptr;
}

/// rxm over verbs and rxd accept FI_DELIVERY_COMPLETE, and complete before delivery all the same.
/// shm frees a buffer twice after an atomic that asks for it, and then crashes.
bool honours_delivery(const Provider& provider, std::uint64_t caps) {
  if (provider.name == "shm" && (caps & FI_ATOMIC) != 0) return false;
  return provider.core() != "verbs" && !provider.name.ends_with("ofi_rxd");
}

void arrange_delivery(const Provider& provider, std::uint64_t caps, Offer& offer) {
  // The level is asked for write by write: as the endpoint's default it would slow every send.
  if (honours_delivery(provider, caps) &&
      grant(provider, {.caps = caps, .completion = FI_DELIVERY_COMPLETE})) {
    offer.delivery = Delivery::completion;
    return;
  }
  for (const std::uint64_t order : {FI_ORDER_RMA_RAW, FI_ORDER_RAW}) {
    if (order == FI_ORDER_RMA_RAW && (caps & FI_ATOMIC) != 0) continue;
    Info ordered = grant(provider, {.caps = caps, .order = order});
    if (!ordered || ordered->ep_attr->max_order_raw_size == 0) continue;
    offer.limits.remote_put = ordered->ep_attr->max_order_raw_size;
    offer.info = std::move(ordered);
    offer.delivery = Delivery::read_back;
    return;
  }
  offer.limits.without_remote_completion = fmt::format(
      "{} cannot tell when a write is visible at its target: it has neither delivery completion "
      "nor read-after-write order; --completion local works",
      provider.name);
}

/// Leaves the offer without an `info` if the provider has no atomics whose arrival can be known.
void arrange_atomics(const Provider& provider, Offer& offer) {
  Offer own;
  // net claims atomics, and implements none.
  if (provider.name != "net") own.info = grant(provider, {.caps = FI_RMA | FI_ATOMIC});
  own.fetches_safely = !provider.name.ends_with("ofi_rxd");
  // rxm makes a request and a reply of each atomic, and then promises no order among them.
  own.acknowledges_atomics = provider.name.ends_with("ofi_rxm");
  if (own.info) arrange_delivery(provider, FI_RMA | FI_ATOMIC, own);
  if (own.info && (own.acknowledges_atomics || own.delivery != Delivery::none)) {
    offer = std::move(own);
  } else {
    offer.limits.without_atomics =
        provider.name +
        (own.info ? " cannot tell when an atomic has reached its target" : " has no atomics");
    if (provider.name == "tcp" || provider.name == "net") {
      offer.limits.without_atomics +=
          fmt::format("; ofi_rxm adds them, as in --backend 'ofi:{};ofi_rxm'", provider.name);
    }
  }
}

/// These keep few unexpected messages, and then stop reading the connection.
std::size_t unexpected_limit(const Provider& provider) {
  if (provider.name == "net") return 4;
  return provider.name == "tcp" ? 64 : Limits::unlimited;
}

}  // namespace

bool Provider::uses_sockets() const {
  const std::string base = core();
  return base == "tcp" || base == "net" || base == "udp" || base == "sockets";
}

std::vector<Provider> find_providers() {
  std::vector<Provider> providers;
  const Info list = query({}, "");
  for (const fi_info* info = list.get(); info != nullptr; info = info->next) {
    const Provider provider = provider_of(*info);
    const auto known = [&](const Provider& other) { return same(provider, other); };
    if (std::ranges::none_of(providers, known)) providers.push_back(provider);
  }
  return providers;
}

Offer negotiate(const Provider& provider, Needs needs) {
  Offer offer;
  if (needs.atomics) {
    arrange_atomics(provider, offer);
  } else {
    offer.limits.without_atomics = "atomics were not asked for";
  }
  if (needs.rma && !offer.info) {
    offer.info = grant(provider, {.caps = FI_RMA});
    if (offer.info) arrange_delivery(provider, FI_RMA, offer);
  }
  if (!offer.info) {
    offer.limits.without_rma = needs.rma ? provider.name + " has no RMA" : "RMA was not asked for";
    offer.info = grant(provider, {});
  }
  if (!offer.info) fail(-FI_ENODATA, "fi_getinfo");
  const fi_info& info = *offer.info;
  offer.limits.message = info.ep_attr->max_msg_size;
  offer.limits.in_flight = std::min({info.tx_attr->size, info.rx_attr->size, deepest_queue});
  offer.limits.pieces =
      std::max<std::size_t>(1, std::min(info.tx_attr->iov_limit, info.rx_attr->iov_limit));
  offer.limits.unexpected = unexpected_limit(provider);
  offer.inject = std::min(info.tx_attr->inject_size, offer.limits.message);
  if (provider.name.ends_with("ofi_rxd")) {
    // rxd can stall or reorder what it holds back beyond its window of 128 packets, so the excess
    // waits here. That takes counting, and an injected message has no completion to count.
    offer.limits.in_flight = std::min<std::size_t>(offer.limits.in_flight, 64);
    offer.inject = 0;
  }
  // opx queues injected writes without end instead of refusing them.
  offer.injects_writes = provider.core() != "opx";
  // Room for all that may be outstanding, since overrun is fatal. cxi's own size is far larger, and
  // also has to hold the events of unexpected messages.
  offer.completions = provider.core() == "cxi" ? 0 : 2 * offer.limits.in_flight + 64;
  std::uint64_t order = offer.delivery == Delivery::completion ? FI_ORDER_WAW | FI_ORDER_RMA_WAW
                                                               : FI_ORDER_RAW | FI_ORDER_RMA_RAW;
  if (needs.atomics) order &= FI_ORDER_WAW | FI_ORDER_RAW;
  // shm has one queue for each target, although it promises no order.
  offer.limits.flushes_in_order = (info.tx_attr->msg_order & order) != 0 ||
                                  provider.name == "shm" || offer.acknowledges_atomics;
  if (offer.limits.in_flight < 2) throw Error(provider.name + " has queues of under two entries");
  return offer;
}

ExitCode exit_code_for(int error) {
  // Nothing is ever cancelled here, so a cancellation means that a connection went down.
  constexpr std::array peer_is_gone{
      FI_ECANCELED,   FI_ECONNABORTED, FI_ECONNREFUSED, FI_ECONNRESET, FI_EHOSTUNREACH,
      FI_ENETUNREACH, FI_ENOTCONN,     FI_ESHUTDOWN,    FI_ETIMEDOUT,  EPIPE};
  return std::ranges::count(peer_is_gone, error) > 0 ? ExitCode::lost : ExitCode::failed;
}

const char* remedy_for(int error) {
  if (exit_code_for(error) == ExitCode::lost) {
    return "a rank may have ended, or this NIC does not reach it; choose another with --domain";
  }
  if (error == FI_ENOMEM || error == FI_ENOSPC) {
    return "use smaller --sizes or --window, and check `ulimit -l` and the room in /dev/shm";
  }
  return "run again with FI_LOG_LEVEL=warn for the provider's own account";
}

}  // namespace wirelap::ofi::detail
