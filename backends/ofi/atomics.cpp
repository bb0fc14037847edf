#include <algorithm>
#include <wirelap/error.hpp>
#include <wirelap/ofi/quirks.hpp>
#include <wirelap/ofi/transport.hpp>
#include <wirelap/results/facts.hpp>

namespace wirelap::ofi {
namespace {

using AtomicKind = op::Atomic::Kind;

/// libfabric's datatypes, in the order of `ElementType`.
constexpr std::array datatypes{FI_INT32, FI_INT64, FI_FLOAT, FI_DOUBLE, FI_INT8};

constexpr std::size_t index_of(auto enumerator) { return static_cast<std::size_t>(enumerator); }

}  // namespace

void Transport::query_atomic_limits() {
  using enum op::Atomic::Kind;
  const bool can_fetch =
      !has_quirk(endpoint_.config.provider(), detail::Quirk::crashes_on_fetching_atomics);
  for (const AtomicKind kind : {accumulate, get_accumulate, fetch_add, compare_swap}) {
    if (kind != accumulate && !can_fetch) continue;
    for (std::size_t type = 0; type < datatypes.size(); ++type) {
      const auto valid = kind == accumulate     ? fi_atomicvalid
                         : kind == compare_swap ? fi_compare_atomicvalid
                                                : fi_fetch_atomicvalid;
      std::size_t count = 0;
      if (valid(ep_, datatypes[type], kind == compare_swap ? FI_CSWAP : FI_SUM, &count) != 0)
        continue;
      const std::size_t element = size_of(static_cast<ElementType>(type));
      const std::size_t bytes = std::min(limits().message, limits().remote_put);
      atomic_limits_[index_of(kind)][type] = std::min(count, bytes / element) * element;
    }
  }
}

std::size_t Transport::atomic_limit(const op::Atomic& op) const {
  return atomic_limits_[index_of(op.kind)][index_of(op.type)];
}

void Transport::require_support(const op::Atomic& op) const {
  const bool peer_on_this_host = op.peer >= 0 && op.peer < endpoint_.job.size() &&
                                 endpoint_.job.placement().on_one_host(rank_, op.peer);
  const Reason reason = why_unsupported(op, endpoint_.config, atomic_limit(op), peer_on_this_host);
  if (!reason.empty()) throw Unsupported(reason);
}

void Transport::explain(const op::Atomic& op, Fields& resolved) const {
  require_support(op);
  const std::size_t limit = atomic_limit(op);
  if (op.operand.size > limit) facts::bytes_per_call.set(resolved, limit);
  if (op.operand.size == 0) facts::bytes_moved.set(resolved, size_of(op.type));
  if (op.kind == AtomicKind::accumulate)
    facts::completion.set(resolved, endpoint_.config.confirmation(op).name());
}

void Transport::post(const op::Atomic& op, Request& record) {
  if (op.operand.size == 0) [[unlikely]] {
    // An empty atomic acts on one spare element, clear of the byte that empty reads and writes use.
    op::Atomic stand_in = op;
    stand_in.operand = scratch_.buffer().block(2, size_of(op.type));
    stand_in.fetched = scratch_.buffer().block(8, size_of(op.type));
    stand_in.comparand = stand_in.operand;
    stand_in.target = {op.target.region, spare_page_of(op.target.region).offset + 8};
    return post(stand_in, record);
  }
  const detail::Confirmation confirmation = endpoint_.config.confirmation(op);
  const std::size_t limit = atomic_limit(op);
  if (limit == 0) [[unlikely]] {
    require_support(op);
  }
  for (std::size_t start = 0; start < op.operand.size; start += limit) {
    const Buffer operand = op.operand.slice(start, std::min(limit, op.operand.size - start));
    const std::size_t count = elements_in(operand, op.type);
    const fi_rma_iov target =
        remote_range({op.target.region, op.target.offset + start}, op.peer, operand.size);
    Operation& operation = new_operation(Kind::atomic, op.peer, operand, record);
    operation.flags = confirmation.flags | FI_COMPLETION;
    operation.atomic = {
        .kind = op.kind,
        .type = datatypes[index_of(op.type)],
        .operand = {operand.data, count},
        .fetched = {op.kind == AtomicKind::accumulate ? nullptr : op.fetched.data + start, count},
        .comparand = {op.comparand.data, count},
        .fetched_descriptor = op.fetched.registration,
        .comparand_descriptor = op.comparand.registration,
        .target = {target.addr, count, target.key}};
    submit(operation, sends_);
    if (confirmation.method == detail::Confirmation::Method::read_back)
      confirm_later(op.peer, target, record);
  }
}

bool Transport::call_provider_atomic(Operation& operation, fi_addr_t peer) {
  detail::AtomicArguments& a = operation.atomic;
  const bool compares = a.kind == AtomicKind::compare_swap;
  const fi_msg_atomic message{
      &a.operand, &operation.descriptor,        1,          peer, &a.target, 1,
      a.type,     compares ? FI_CSWAP : FI_SUM, &operation, 0};
  if (a.kind == AtomicKind::accumulate) {
    return accepted(fi_atomicmsg(ep_, &message, operation.flags), "fi_atomicmsg");
  }
  if (compares) {
    return accepted(fi_compare_atomicmsg(ep_, &message, &a.comparand, &a.comparand_descriptor, 1,
                                         &a.fetched, &a.fetched_descriptor, 1, operation.flags),
                    "fi_compare_atomicmsg");
  }
  return accepted(
      fi_fetch_atomicmsg(ep_, &message, &a.fetched, &a.fetched_descriptor, 1, operation.flags),
      "fi_fetch_atomicmsg");
}

}  // namespace wirelap::ofi
