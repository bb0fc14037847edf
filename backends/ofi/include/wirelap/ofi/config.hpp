#pragma once

// What was agreed with a provider, and what follows from that for each operation.

#include <rdma/fabric.h>

#include <cstdint>
#include <memory>
#include <string>
#include <wirelap/reason.hpp>
#include <wirelap/results/fields.hpp>
#include <wirelap/transport/concepts.hpp>

namespace wirelap::ofi::detail {

using Info = std::shared_ptr<fi_info>;

/// How the origin learns that a put or an accumulate is complete.
struct Confirmation {
  enum class Method : unsigned char {
    none,               ///< The provider cannot confirm arrival.
    local,              ///< The source may be reused; arrival is not awaited.
    delivery_complete,  ///< FI_DELIVERY_COMPLETE delays the completion until arrival.
    read_back,          ///< A read follows, which the provider orders behind the write.
    acknowledged,       ///< The provider always waits for the target's reply.
  };

  /// The method's name in a row's `completion` fact and in `wirelap info`.
  [[nodiscard]] const char* name() const;

  Method method = Method::none;
  std::uint64_t flags = 0;  ///< The flags of the call that posts the operation.
};

/// What a provider granted for one set of needs, corrected for its quirks.
struct EndpointConfig {
  [[nodiscard]] const char* provider() const { return info->fabric_attr->prov_name; }

  // Both `post` and `explain` use `confirmation`, so a row reports the method that really ran.

  [[nodiscard]] Confirmation confirmation(const op::Put& op) const {
    return op.completion == Completion::local ? local_only : remote_put;
  }
  /// An atomic that fetches needs no extra step: its completion brings the target's answer.
  [[nodiscard]] Confirmation confirmation(const op::Atomic& op) const {
    if (op.kind != op::Atomic::Kind::accumulate) return {Confirmation::Method::acknowledged};
    return op.completion == Completion::local ? local_only : remote_accumulate;
  }

  static constexpr Confirmation local_only{Confirmation::Method::local, FI_INJECT_COMPLETE};

  Info info;
  Limits limits;
  Confirmation remote_put;
  Confirmation remote_accumulate;
  PageSize pages = PageSize::normal;
  bool for_device_memory = false;
  bool injects_writes = true;
  std::size_t completion_queue_size = 0;  ///< 0 lets the provider choose.
  std::size_t inject_size = 0;            ///< The longest message to inject. 0 injects none.
  std::size_t most_calls_for_atomic = 0;  ///< Counts only if above `limits.in_flight`.
  Fields facts{};  ///< Facts of the whole job that `describe` adds, such as its NICs.
};

/// Why `op` must be skipped, or nothing. `bytes_per_call` is the most that the provider takes of
/// this kind and type, or 0. Atomics are the only operations that `Limits` cannot answer for.
Reason why_unsupported(const op::Atomic& op, const EndpointConfig& config,
                       std::size_t bytes_per_call, bool peer_on_this_host);

}  // namespace wirelap::ofi::detail
