#pragma once

#include <rdma/fi_atomic.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>

#include <array>
#include <deque>
#include <wirelap/ofi/endpoint.hpp>
#include <wirelap/ofi/memory.hpp>
#include <wirelap/ofi/records.hpp>
#include <wirelap/transport/datatype.hpp>

namespace wirelap::ofi {

/// Tagged messages, RMA and atomics on a reliable datagram endpoint, under manual progress.
class Transport {
 public:
  static constexpr std::string_view family = "ofi";
  static constexpr bool preposts_receives = true;
  static constexpr bool test_makes_progress = false;
  static constexpr bool may_order_sends = true;

  using Request = detail::Request;

  struct Batch : Request {
    Batch(Transport& transport, std::size_t capacity) : Request{} {
      transport.reserve(2 * capacity + 2);
    }
  };

  /// Collective.
  Transport(Job& job, detail::EndpointConfig config);

  [[nodiscard]] const Limits& limits() const { return endpoint_.config.limits; }
  [[nodiscard]] Fields describe() const;
  std::unique_ptr<Memory> allocate(std::size_t bytes, MemoryKind kind = MemoryKind::host);
  std::unique_ptr<Region> expose(std::size_t bytes, MemoryKind kind = MemoryKind::host);
  /// Lets a program call libfabric itself, but only while the transport has nothing in flight.
  [[nodiscard]] const detail::Endpoint& endpoint() const { return endpoint_; }
  [[nodiscard]] int tag_spaces() const { return static_cast<int>(tags_of_rank_ / (max_tag + 1)); }
  void abandon() { endpoint_.abandoned = true; }

  void explain(const op::Send& op, Fields& resolved) const;
  void explain(const op::Exchange& op, Fields& resolved) const { explain(op.send, resolved); }
  void explain(const op::Put& op, Fields& resolved) const;
  static void explain(const op::Get& op, Fields& resolved);
  void explain(const op::Atomic& op, Fields& resolved) const;

  // In a ping-pong, all that happens between a message's arrival and the reply is latency. So the
  // checks and look-ups are in `resolve`, which a pattern calls before the timing.

  [[nodiscard, gnu::always_inline]] detail::ResolvedSend resolve(const op::Send& op) const {
    check_arguments(op.peer, op.data.size);
    return {op.data, address_of(op.peer), wire_tag(rank_, op.tag), op.peer,
            op.data.size < inject_below_};
  }
  [[nodiscard, gnu::always_inline]] detail::ResolvedReceive resolve(const op::Receive& op) const {
    check_arguments(op.peer, op.data.size);
    const Buffer data = with_descriptor(op.data);
    return {data.data,
            data.registration,
            wire_tag(op.peer, op.tag),
            {data.size, op.peer, Kind::receive, op.may_be_shorter}};
  }

  // A send or a receive first tries the provider directly. Only if that fails does `submit` store
  // the arguments for a retry.

  [[gnu::always_inline]] void post(const detail::ResolvedSend& op, Request& record) {
    if (!try_inject(op)) submit(op, record);
  }
  [[gnu::always_inline]] void post(const op::Send& op, Request& record) {
    if (!try_inject(resolve(op))) submit(op, record);
  }
  [[gnu::always_inline]] void post(const detail::ResolvedReceive& op, Request& record) {
    if (!try_receive(op, record)) submit(op, record);
  }
  [[gnu::always_inline]] void post(const op::Receive& op, Request& record) {
    if (!try_receive(resolve(op), record)) submit(op, record);
  }

  [[gnu::always_inline]] void post(const op::Exchange& op, Request& record) {
    check_arguments(op.send.peer, op.send.data.size);  // Throws before the receive is in flight.
    post(op.receive, record);
    post(op.send, record);
  }

  [[gnu::always_inline]] void post(const op::Put& op, Request& record) {
    if (op.source.size == 0) [[unlikely]] {
      return post_empty(op, record);
    }
    const fi_rma_iov target = remote_range(op.target, op.peer, op.source.size);
    using Method = detail::Confirmation::Method;
    const auto [method, flags] = endpoint_.config.confirmation(op);
    if (method == Method::local) {
      const Kind kind = injects_write(op.source.size) ? Kind::inject_write : Kind::write;
      submit_transfer(kind, op.peer, op.source, target, record, flags);
    } else if (method == Method::delivery_complete) {
      submit_transfer(Kind::write, op.peer, op.source, target, record, flags);
    } else {
      put_with_read_back(op, target, record);
    }
  }

  [[gnu::always_inline]] void post(const op::Get& op, Request& record) {
    if (op.destination.size == 0) [[unlikely]] {
      return post_empty(op, record);
    }
    submit_transfer(Kind::read, op.peer, op.destination,
                    remote_range(op.source, op.peer, op.destination.size), record);
  }

  void post(const op::Flush& op, Request& record);
  /// Splits the atomic into as many calls as the provider's limit on elements requires.
  void post(const op::Atomic& op, Request& record);

  static constexpr bool has_derived_types = false;
  static std::unique_ptr<Datatype> make_datatype(Buffer memory, const Strided& shape,
                                                 TypeMethod method);
  /// Splits the data into as many messages as the provider's limit on iovec entries requires.
  void post(const op::SendTyped& op, Request& record) {
    post_pieces(Kind::send_pieces, op.peer, *op.data, wire_tag(rank_, op.tag), record);
  }
  void post(const op::ReceiveTyped& op, Request& record) {
    post_pieces(Kind::receive_pieces, op.peer, *op.data, wire_tag(op.peer, op.tag), record);
  }

  [[gnu::always_inline]] bool test(Request& record) {
    if (record.pending == 0) return true;
    if (record.unconfirmed.peer >= 0) [[unlikely]] {
      read_back(record);
    }
    return false;
  }
  static void finish(Request& /*record*/) {}

  /// Reads the completion queue, then retries what the provider had no room for. True if
  /// anything completed.
  [[gnu::always_inline]] bool progress() {
    require_not_abandoned();
    const ssize_t count = fi_cq_read(cq_, entries_.data(), entries_.size());
    take_entries(count);
    if (has_backlog()) [[unlikely]] {
      retry_backlogs();
    }
    return count > 0;
  }

  /// On shm, the few checks that `progress` makes between two reads add 2% to a latency.
  [[gnu::always_inline]] void spin() {
    require_not_abandoned();
    if (has_backlog()) [[unlikely]] {
      return spin_with_backlog();
    }
    fid_cq* const queue = cq_;
    ssize_t count = 0;
    while ((count = fi_cq_read(queue, entries_.data(), entries_.size())) == -FI_EAGAIN) {
    }
    take_entries(count);
  }

 private:
  using Operation = detail::Operation;
  using Kind = Operation::Kind;
  using Queue = detail::Queue;

  /// Marks one term of a condition as likely. With `[[likely]]` on the whole condition, g++ moves
  /// the usual case out of line.
  [[gnu::always_inline]] static bool likely(bool condition) {
    return __builtin_expect(condition, true);
  }

  [[gnu::always_inline]] void require_not_abandoned() const {
    if (endpoint_.abandoned) [[unlikely]] {
      fail_abandoned();
    }
  }
  [[nodiscard, gnu::always_inline]] bool has_backlog() const {
    return receives_.backlog_head != nullptr || sends_.backlog_head != nullptr;
  }
  /// `count` is what fi_cq_read has returned.
  [[gnu::always_inline]] void take_entries(ssize_t count) {
    if (count == 1) [[likely]] {
      complete(entries_[0]);
      pulse_.beat();
    } else if (count != -FI_EAGAIN) [[unlikely]] {
      complete_several(count);
    }
  }

  /// The sender's rank is in the tag, which matches by source without FI_DIRECTED_RECV.
  [[nodiscard]] std::uint64_t wire_tag(int sender, int tag) const {
    return static_cast<std::uint64_t>(sender) * tags_of_rank_ + static_cast<std::uint64_t>(tag);
  }

  [[nodiscard, gnu::always_inline]] fi_addr_t address_of(int peer) const {
    if (static_cast<std::size_t>(peer) >= addresses_.size()) [[unlikely]] {
      fail_no_such_rank(peer);
    }
    return addresses_[static_cast<std::size_t>(peer)];
  }

  [[gnu::always_inline]] void check_arguments(int peer, std::size_t bytes) const {
    static_cast<void>(address_of(peer));
    if (bytes > largest_message_) [[unlikely]] {
      fail_too_large(bytes);
    }
  }

  [[nodiscard]] bool injects_write(std::size_t bytes) const {
    return bytes < inject_below_ && endpoint_.config.injects_writes;
  }

  /// Some providers never complete an empty read or write, so this byte is moved instead.
  [[nodiscard]] Buffer spare_byte() const { return scratch_.buffer().first(1); }
  static Remote spare_page_of(Region* region) { return {region, 0 - detail::SharedRegion::spare}; }

  [[nodiscard]] fi_rma_iov remote_range(Remote remote, int peer, std::size_t bytes) const {
    check_arguments(peer, bytes);
    const auto& region = detail::SharedRegion::peer(remote.region, peer);
    return {region.address + remote.offset, bytes, region.key};
  }

  /// False if the provider has no room now. Any other refusal throws.
  [[gnu::always_inline]] bool accepted(ssize_t code, const char* call) {
    if (likely(code == 0)) return true;
    if (code != -FI_EAGAIN) fail_to_post(code, call);
    return false;
  }

  [[gnu::always_inline]] bool try_inject(const detail::ResolvedSend& op) {
    return likely(op.injects) && likely(sends_.backlog_head == nullptr) &&
           accepted(fi_tinject(ep_, op.data.data, op.data.size, op.address, op.tag), "fi_tinject");
  }

  [[gnu::always_inline]] bool try_receive(const detail::ResolvedReceive& op, Request& record) {
    if (likely(receives_.backlog_head == nullptr) && likely(receives_.room > 0) &&
        likely(free_ != nullptr) &&
        accepted(fi_trecv(ep_, op.data, op.summary.size, op.descriptor, FI_ADDR_UNSPEC, op.tag, 0,
                          free_),
                 "fi_trecv")) {
      pop_free(op.summary, record);
      --receives_.room;
      return true;
    }
    return false;
  }

  [[gnu::always_inline]] Operation& new_operation(Kind kind, int peer, Buffer data,
                                                  Request& record) {
    check_arguments(peer, data.size);
    if (free_ == nullptr) [[unlikely]] {
      reserve(2 * pool_.size());
    }
    data = with_descriptor(data);
    Operation& operation = pop_free({data.size, peer, kind, false}, record);
    operation.local = {data.data, data.size};
    operation.descriptor = data.registration;
    return operation;
  }

  /// Even an empty buffer needs a valid descriptor where local memory must be registered.
  [[nodiscard, gnu::always_inline]] Buffer with_descriptor(Buffer data) const {
    return data.size == 0 ? scratch_.buffer().first(0) : data;
  }

  /// Takes the first free operation, which must exist, and counts it in `record`.
  [[gnu::always_inline]] Operation& pop_free(const Operation::Summary& summary, Request& record) {
    Operation& operation = *std::exchange(free_, free_->next);
    operation.record = &record;
    operation.summary = summary;
    ++record.pending;
    return operation;
  }

  [[gnu::always_inline]] void release(Operation& operation) {
    --operation.record->pending;
    operation.next = std::exchange(free_, &operation);
  }

  [[gnu::always_inline]] void submit_transfer(Kind kind, int peer, Buffer local, fi_rma_iov remote,
                                              Request& record, std::uint64_t flags = 0) {
    Operation& operation = new_operation(kind, peer, local, record);
    operation.remote = remote;
    operation.flags = flags;
    submit(operation, sends_);
  }

  /// Starts the operation now, or else adds it to the backlog.
  [[gnu::always_inline]] void submit(Operation& operation, Queue& queue) {
    if (queue.backlog_head == nullptr && try_start(operation, queue)) return;
    operation.next = nullptr;
    (queue.backlog_head == nullptr ? queue.backlog_head : queue.backlog_tail->next) = &operation;
    queue.backlog_tail = &operation;
  }

  /// Returns false if the queue or the provider has no room for `operation` now.
  [[gnu::always_inline]] bool try_start(Operation& operation, Queue& queue) {
    const bool completes =
        operation.summary.kind != Kind::inject && operation.summary.kind != Kind::inject_write;
    if ((completes && queue.room == 0) || !call_provider(operation)) return false;
    if (completes) {
      --queue.room;
    } else {
      release(operation);
    }
    return true;
  }

  [[gnu::always_inline]] bool call_provider(Operation& o) {
    const fi_addr_t peer = addresses_[static_cast<std::size_t>(o.summary.peer)];
    const auto [data, size] = o.local;
    switch (o.summary.kind) {
      case Kind::inject:
        return accepted(fi_tinject(ep_, data, size, peer, o.tag), "fi_tinject");
      case Kind::send:
        return accepted(fi_tsend(ep_, data, size, o.descriptor, peer, o.tag, &o), "fi_tsend");
      case Kind::receive:
        return accepted(fi_trecv(ep_, data, size, o.descriptor, FI_ADDR_UNSPEC, o.tag, 0, &o),
                        "fi_trecv");
      case Kind::send_pieces:
        return accepted(
            fi_tsendv(ep_, o.pieces.data(), o.descriptors, o.pieces.size(), peer, o.tag, &o),
            "fi_tsendv");
      case Kind::receive_pieces:
        return accepted(fi_trecvv(ep_, o.pieces.data(), o.descriptors, o.pieces.size(),
                                  FI_ADDR_UNSPEC, o.tag, 0, &o),
                        "fi_trecvv");
      case Kind::inject_write:
        return accepted(fi_inject_write(ep_, data, size, peer, o.remote.addr, o.remote.key),
                        "fi_inject_write");
      case Kind::write: {
        const fi_msg_rma message{&o.local, &o.descriptor, 1, peer, &o.remote, 1, &o, 0};
        return accepted(fi_writemsg(ep_, &message, o.flags | FI_COMPLETION), "fi_writemsg");
      }
      case Kind::read: {
        // Not fi_read: some providers report no completion unless the call itself asks for one.
        const fi_msg_rma message{&o.local, &o.descriptor, 1, peer, &o.remote, 1, &o, 0};
        return accepted(fi_readmsg(ep_, &message, FI_COMPLETION), "fi_readmsg");
      }
      case Kind::atomic:
        return call_provider_atomic(o, peer);
    }
    return false;
  }

  [[gnu::always_inline]] void complete(const fi_cq_tagged_entry& entry) {
    auto* operation = static_cast<Operation*>(entry.op_context);
    if (operation == nullptr) [[unlikely]] {
      return;  // Some providers report an injected operation all the same.
    }
    if (operation->summary.kind >= Kind::receive) [[likely]] {
      ++receives_.room;
      if (entry.len != operation->summary.size) [[unlikely]] {
        check_length(*operation, entry.len);
      }
    } else {
      ++sends_.room;
    }
    release(*operation);
  }

  /// Handles every result of fi_cq_read except one entry and -FI_EAGAIN.
  void complete_several(ssize_t count);
  void submit(const op::Send& op, Request& record);
  void submit(const op::Receive& op, Request& record);
  void submit(const detail::ResolvedSend& op, Request& record);
  void submit(const detail::ResolvedReceive& op, Request& record);
  void post_empty(const op::Put& op, Request& record);
  void post_empty(const op::Get& op, Request& record);
  void reserve(std::size_t operations);
  void retry_backlogs();
  void spin_with_backlog();
  void post_pieces(Kind kind, int peer, const Datatype& data, std::uint64_t tag, Request& record);
  void put_with_read_back(const op::Put& op, fi_rma_iov target, Request& record);
  /// The next `test` of the record posts one read, which confirms all its writes to that peer.
  void confirm_later(int peer, fi_rma_iov written, Request& record);
  void query_atomic_limits();
  /// The most bytes that one call takes, or 0 if the provider has no such atomic that works.
  [[nodiscard]] std::size_t atomic_limit(const op::Atomic& op) const;
  /// Throws `Unsupported` if the provider cannot carry `op` out. An idle rank's peer is negative.
  void require_support(const op::Atomic& op) const;
  bool call_provider_atomic(Operation& operation, fi_addr_t peer);
  void read_back(Request& record);
  void check_length(const Operation& operation, std::size_t length);
  [[noreturn]] void fail_to_post(ssize_t code, const char* call);
  [[noreturn]] void fail_in_queue(ssize_t code);
  [[noreturn]] void fail_no_such_rank(int peer) const;
  [[noreturn]] void fail_too_large(std::size_t bytes) const;
  [[noreturn]] static void fail_abandoned();

  // What every message touches comes first, where it shares cache lines and has short offsets.
  fid_ep* ep_ = nullptr;
  fid_cq* cq_ = nullptr;
  std::span<const fi_addr_t> addresses_;
  Pulse& pulse_;
  std::size_t inject_below_ = 0;
  std::size_t largest_message_ = 0;
  Operation* free_ = nullptr;
  int rank_;
  unsigned tags_of_rank_ = max_tag + 1;
  Queue sends_;
  Queue receives_;

  std::deque<Operation> pool_;  // Outlives the endpoint, which may use these until it closes.
  detail::Endpoint endpoint_;
  detail::LocalMemory scratch_;
  std::array<fi_cq_tagged_entry, 16> entries_{};
  std::array<std::array<std::size_t, 5>, 4> atomic_limits_{};  ///< By kind, then by type.
};

}  // namespace wirelap::ofi
