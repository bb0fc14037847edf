#include <fmt/format.h>

#include <algorithm>
#include <wirelap/error.hpp>
#include <wirelap/ofi/endpoint.hpp>

#include "providers.hpp"

namespace wirelap::ofi::detail {
namespace {

using Method = Confirmation::Method;

/// A cap on a queue's depth: some providers report no limit, and the completion queue must have
/// room for both directions.
constexpr std::size_t deepest_queue = 8192;

/// The one place that decides how the arrival of a put or an accumulate is confirmed. Reading back
/// needs an ordered endpoint, whose info then replaces the config's.
void choose_confirmations(const Provider& provider, std::uint64_t caps, EndpointConfig& config) {
  const bool atomics = (caps & FI_ATOMIC) != 0;
  const auto delivery_complete_works = [&] {
    return !provider.has(Quirk::fakes_delivery_complete) &&
           !(atomics && provider.has(Quirk::crashes_on_delivery_complete_atomics)) &&
           request_info(provider, {.caps = caps, .op_flags = FI_DELIVERY_COMPLETE});
  };
  const auto with_reads_after_writes = [&]() -> Info {
    for (const std::uint64_t order : {FI_ORDER_RMA_RAW, FI_ORDER_RAW}) {
      if (order == FI_ORDER_RMA_RAW && atomics) continue;  // That order omits atomics.
      Info info = request_info(provider, {.caps = caps, .order = order});
      if (info && info->ep_attr->max_order_raw_size > 0) return info;
    }
    return nullptr;
  };

  if (delivery_complete_works()) {
    // The flag goes on each write: as the endpoint's default it would slow every send.
    config.remote_put = {Method::delivery_complete, FI_DELIVERY_COMPLETE};
  } else if (Info ordered = with_reads_after_writes()) {
    config.remote_put = {Method::read_back};
    config.limits.remote_put = ordered->ep_attr->max_order_raw_size;
    config.info = std::move(ordered);
  } else {
    config.limits.without_remote_completion = fmt::format(
        "{} cannot tell when a write is visible at its target: it has neither delivery completion "
        "nor read-after-write order; --completion local works",
        provider.name);
  }
  if (!atomics) return;
  config.remote_accumulate = config.remote_put;
  if (provider.has(Quirk::acknowledges_atomics))
    config.remote_accumulate.method = Method::acknowledged;
}

/// The result has no `info` if the provider lacks `caps`.
EndpointConfig with_one_sided(const Provider& provider, std::uint64_t caps) {
  EndpointConfig config;
  config.info = request_info(provider, {.caps = caps});
  if (config.info) choose_confirmations(provider, caps, config);
  return config;
}

/// Tries for atomics, then for RMA, then for messages alone, and notes why each is missing.
EndpointConfig with_most_of(const Provider& provider, Needs needs) {
  const std::uint64_t memory = needs.buffers.has_device() ? FI_HMEM : 0;
  if (memory != 0 && !request_info(provider, {.caps = memory})) {
    const QuirkRow* row = find_quirk(provider.name, Quirk::takes_device_memory_if_told);
    throw Unsupported(
        fmt::format("{} takes no device memory (FI_HMEM); {}", provider.name,
                    row != nullptr ? row->reason : "`wirelap info` shows the providers that do"));
  }
  EndpointConfig config;
  std::string without_atomics = "atomics were not asked for";
  if (needs.atomics) {
    if (!provider.has(Quirk::claims_missing_atomics))
      config = with_one_sided(provider, memory | FI_RMA | FI_ATOMIC);
    if (config.remote_accumulate.method != Method::none) return config;
    without_atomics =
        provider.name +
        (config.info ? " cannot tell when an atomic has reached its target" : " has no atomics");
    if (provider.has(Quirk::gets_atomics_from_rxm)) {
      without_atomics +=
          fmt::format("; ofi_rxm adds them, as in --backend 'ofi:{};ofi_rxm'", provider.name);
    }
  }
  config = needs.rma ? with_one_sided(provider, memory | FI_RMA) : EndpointConfig{};
  config.limits.without_atomics = without_atomics;
  if (config.info) return config;
  config.limits.without_rma = needs.rma ? provider.name + " has no RMA" : "RMA was not asked for";
  config.info = request_info(provider, {.caps = memory});
  if (!config.info) fail(-FI_ENODATA, "fi_getinfo");
  return config;
}

/// A flush is a write where delivery-complete works, and otherwise a read. It must stay behind the
/// writes before it.
bool flushes_in_order(const Provider& provider, const EndpointConfig& config, Needs needs) {
  std::uint64_t order = config.remote_put.method == Method::delivery_complete
                            ? FI_ORDER_WAW | FI_ORDER_RMA_WAW
                            : FI_ORDER_RAW | FI_ORDER_RMA_RAW;
  if (needs.atomics) order &= FI_ORDER_WAW | FI_ORDER_RAW;
  return (config.info->tx_attr->msg_order & order) != 0 ||
         provider.has(Quirk::orders_writes_unasked) ||
         config.remote_accumulate.method == Method::acknowledged;
}

}  // namespace

EndpointConfig negotiate(const Provider& provider, Needs needs) {
  EndpointConfig config = with_most_of(provider, needs);
  const fi_info& info = *config.info;
  Limits& limits = config.limits;
  limits.message = info.ep_attr->max_msg_size;
  limits.in_flight = std::min({info.tx_attr->size, info.rx_attr->size, deepest_queue});
  limits.pieces =
      std::max<std::size_t>(1, std::min(info.tx_attr->iov_limit, info.rx_attr->iov_limit));
  limits.flushes_in_order = flushes_in_order(provider, config, needs);
  config.pages = needs.pages;
  config.for_device_memory = needs.buffers.has_device();
  // The inject calls take only host memory, whatever `inject_size` says.
  if (!config.for_device_memory)
    config.inject_size = std::min(info.tx_attr->inject_size, limits.message);
  config.injects_writes = !provider.has(Quirk::queues_injected_writes);
  if (const QuirkRow* row = find_quirk(provider.name, Quirk::keeps_few_unexpected)) {
    limits.unexpected = row->limit;
  }
  if (const QuirkRow* row = find_quirk(provider.name, Quirk::needs_few_in_flight)) {
    limits.in_flight = std::min(limits.in_flight, row->limit);
    limits.takes_backlog = false;
    config.most_calls_for_atomic = 64;
    config.inject_size = 0;  // An injected message has no completion, so it could not be counted.
  }
  if (!provider.has(Quirk::sizes_its_completion_queue)) {
    // Room for all that may be outstanding, since overrun is fatal.
    config.completion_queue_size = 2 * limits.in_flight + 64;
  }
  if (limits.in_flight < 2) throw Error(provider.name + " has queues of under two entries");
  return config;
}

}  // namespace wirelap::ofi::detail
