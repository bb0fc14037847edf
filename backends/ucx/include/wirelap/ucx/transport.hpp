#pragma once

#include <wirelap/transport/datatype.hpp>
#include <wirelap/ucx/memory.hpp>
#include <wirelap/ucx/records.hpp>

namespace wirelap::ucx {

/// Tagged messages, RMA and atomics on a UCP worker.
class Transport {
 public:
  static constexpr std::string_view family = "ucx";
  /// UCX takes messages in only while it is polled. So a receive that is posted after the send that
  /// asks for it is still in time, and does not delay that send.
  static constexpr bool preposts_receives = false;
  static constexpr bool test_makes_progress = false;

  using Request = detail::Request;

  struct Batch : Request {
    Batch(Transport& /*transport*/, std::size_t /*capacity*/) {}
    ucp_ep_h unflushed = nullptr;  ///< The next `test` posts one flush for all writes to this peer.
    std::uint32_t last_pending = 0;  ///< `pending` at the last `test`.
  };

  /// The routes that a row of each kind of one-sided operation tells.
  struct AccessRoutes {
    Fields put, get, atomic;
  };

  /// Collective. `facts` are what `describe` gives.
  Transport(Job& job, const detail::Config& config, Fields facts = {});

  static Limits limits_for(const Needs& needs);
  [[nodiscard]] const Limits& limits() const { return limits_; }
  [[nodiscard]] Fields describe() const { return facts_; }
  std::unique_ptr<Memory> allocate(std::size_t bytes, MemoryKind kind = MemoryKind::host);
  std::unique_ptr<Region> expose(std::size_t bytes, MemoryKind kind = MemoryKind::host);
  /// Lets a program call UCP itself, but only while the transport has nothing in flight.
  [[nodiscard]] detail::Worker& worker() { return worker_; }
  static int tag_spaces() { return 64; }
  void abandon() { worker_.abandoned = true; }

  AccessRoutes access_routes;
  void explain(const op::Put& op, Fields& resolved) const;
  void explain(const op::Get& op, Fields& resolved) const;
  void explain(const op::Atomic& op, Fields& resolved) const;

  [[gnu::always_inline]] detail::ResolvedSend resolve(const op::Send& op) {
    return {detail::Local(op.data), worker_.endpoint(op.peer), wire_tag(rank_, op.tag)};
  }
  [[gnu::always_inline]] detail::ResolvedReceive resolve(const op::Receive& op) const {
    worker_.require_rank(op.peer);
    // Before 1.16, a receive that ends within the call tells its length only to a callback.
    return {detail::Local(op.data, UCP_OP_ATTR_FLAG_NO_IMM_CMPL), wire_tag(op.peer, op.tag),
            op.may_be_shorter ? detail::on_any_arrival : detail::on_arrival,
            op.may_be_shorter ? 0 : op.data.size};
  }
  [[gnu::always_inline]] static detail::ResolvedPut resolve(const op::Put& op) {
    return {{op.source, op.target, op.peer}, op.completion == Completion::remote};
  }
  [[gnu::always_inline]] static detail::ResolvedGet resolve(const op::Get& op) {
    return {op.destination, op.source, op.peer};
  }

  [[gnu::always_inline]] void post(const detail::ResolvedSend& op, Request& record) {
    const detail::Parameters parameters(op.from, record);
    count(detail::ucp.tag_send_nbx(op.endpoint, op.from.data, op.from.size, op.tag, &parameters),
          record);
  }
  [[gnu::always_inline]] void post(const detail::ResolvedReceive& op, Request& record) {
    detail::Parameters parameters(op.to, record);
    parameters.cb.recv = op.callback;
    record.missing += op.expected;
    count(detail::ucp.tag_recv_nbx(worker_.get(), op.to.data, op.to.size, op.tag, ~ucp_tag_t{0},
                                   &parameters),
          record);
  }
  [[gnu::always_inline]] void post(const detail::ResolvedPut& op, auto& record) {
    const detail::Parameters parameters(op.local, record);
    count(detail::ucp.put_nbx(op.endpoint, op.local.data, op.local.size, op.address, op.key,
                              &parameters),
          record);
    if (op.is_remote) confirm(op.endpoint, record);
  }
  [[gnu::always_inline]] void post(const detail::ResolvedGet& op, Request& record) {
    const detail::Parameters parameters(op.local, record);
    count(detail::ucp.get_nbx(op.endpoint, op.local.data, op.local.size, op.address, op.key,
                              &parameters),
          record);
  }

  // These are out of line, since they stand in many collectives, which would be slow to compile.
  void post(const op::Send& op, Request& record);
  void post(const op::Receive& op, Request& record);
  void post(const op::Exchange& op, Request& record);
  void post(const op::SyncSend& op, Request& record);
  void post(const op::SyncReceive& op, Request& record) { post(op.message, record); }
  void post(const op::Put& op, auto& record) { post(resolve(op), record); }
  void post(const op::Get& op, Request& record) { post(resolve(op), record); }
  void post(const op::Flush& op, Request& record) { flush(worker_.endpoint(op.peer), record); }
  void post(const op::Atomic& op, auto& record) {
    ucp_ep_h endpoint = start(op, record);
    if (op.kind == op::Atomic::Kind::accumulate && op.completion == Completion::remote)
      confirm(endpoint, record);
  }

  static constexpr bool has_derived_types = false;
  static std::unique_ptr<Datatype> make_datatype(Buffer memory, const Strided& shape,
                                                 TypeMethod method);
  void post(const op::SendTyped& op, Request& record);
  void post(const op::ReceiveTyped& op, Request& record);

  [[gnu::always_inline]] static bool test(const Request& record) { return record.pending == 0; }
  [[gnu::always_inline]] bool test(Batch& record) {
    if (record.unflushed != nullptr) flush(std::exchange(record.unflushed, nullptr), record);
    // On a slow link the watchdog must see each completion.
    if (std::exchange(record.last_pending, record.pending) > record.pending) pulse_.beat();
    return record.pending == 0;
  }
  [[gnu::always_inline]] void finish(const Request& record) {
    if ((record.missing | static_cast<std::uint8_t>(record.status)) != 0) [[unlikely]] {
      fail(record.status, record.missing);
    }
  }
  [[gnu::always_inline]] bool progress() { return worker_.progress(); }

 private:
  static ucp_tag_t wire_tag(int sender, int tag) {
    return static_cast<ucp_tag_t>(sender) << detail::sender_shift | static_cast<ucp_tag_t>(tag);
  }

  /// Takes what a call has returned: null if the operation is complete, an error, or a request.
  [[gnu::always_inline]] void count(ucs_status_ptr_t request, Request& record) {
    if (request == nullptr) return;
    if (UCS_PTR_IS_ERR(request)) [[unlikely]] {
      fail(UCS_PTR_RAW_STATUS(request), 0);
    }
    ++record.pending;
  }

  /// A write is known to have arrived only once a flush behind it is complete.
  [[gnu::always_inline]] void flush(ucp_ep_h endpoint, Request& record) {
    const detail::Parameters parameters(detail::Local({}), record);
    count(detail::ucp.ep_flush_nbx(endpoint, &parameters), record);
  }
  [[gnu::always_inline]] void confirm(ucp_ep_h endpoint, Request& record) {
    flush(endpoint, record);
  }
  [[gnu::always_inline]] void confirm(ucp_ep_h endpoint, Batch& record) {
    if (record.unflushed == endpoint) [[likely]] {
      return;
    }
    if (ucp_ep_h other = std::exchange(record.unflushed, endpoint)) flush(other, record);
  }

  /// Returns the endpoint that it has used.
  ucp_ep_h start(const op::Atomic& op, Request& record);
  [[noreturn]] void fail(ucs_status_t status, std::size_t missing);

  detail::Worker worker_;
  Pulse& pulse_;
  int rank_;
  PageSize pages_;
  Limits limits_;
  Fields facts_;
};

}  // namespace wirelap::ucx
