#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>
#include <wirelap/job/job.hpp>
#include <wirelap/mpi/calls.hpp>
#include <wirelap/mpi/one_sided.hpp>
#include <wirelap/transport/concepts.hpp>

namespace wirelap::mpi {
namespace detail {

/// The call that completes a record's one-sided operations. MPI has no nonblocking one.
struct Owed {
  RmaWindow* window = nullptr;
  int peer;
  Ending ending;
};

}  // namespace detail

class Transport {
 public:
  static constexpr std::string_view family = "mpi";
  static constexpr bool preposts_receives = false;
  static constexpr bool test_makes_progress = true;

  struct Request {
    MPI_Request* add() { return &requests[count++]; }
    static constexpr bool single = true;
    std::array<MPI_Request, 2> requests;
    unsigned count = 0;
    detail::Owed owed;
  };

  // Most operations need less than that, and what a record holds is on the path of every latency.

  struct OneRequest {
    MPI_Request* add() { return &request; }
    MPI_Request request;
  };
  struct OneAccess : OneRequest {
    const detail::Access* how;
  };
  static OneRequest request_for(const detail::HasCalls auto&);
  static OneAccess request_for(const detail::Resolved auto&);

  struct Batch {
    Batch(Transport& /*transport*/, std::size_t capacity) : single(capacity == 1) {
      requests.reserve(2 * capacity);
    }
    MPI_Request* add() { return &requests.emplace_back(MPI_REQUEST_NULL); }
    bool single;  ///< One RMA operation is awaited by its request, and several by one flush.
    std::vector<MPI_Request> requests;
    std::size_t done = 0;
    unsigned misses = 0;
    bool persistent = false;  ///< MPICH 4.0's MPI_Testall fails on persistent collectives.
    detail::Owed owed{};
  };

  /// Collective over `communicator`, whose ranks must be the job's.
  Transport(Job& job, MPI_Comm communicator, Needs needs = {});

  static const Limits& limits();
  [[nodiscard]] Fields describe() const;
  std::unique_ptr<Memory> allocate(std::size_t bytes);
  std::unique_ptr<Region> expose(std::size_t bytes);
  void abandon() { abandoned_ = true; }
  bool progress();
  [[nodiscard]] MPI_Comm communicator() const { return comm_.get(); }

  static constexpr bool has_derived_types = true;
  static std::unique_ptr<Datatype> make_datatype(Buffer memory, const Strided& shape,
                                                 TypeMethod method);
  void pack(const Datatype& from, Buffer packed);
  void unpack(Buffer packed, const Datatype& to);

  void explain(const op::Put& op, Fields& resolved) const;
  void explain(const op::Atomic& op, Fields& resolved) const;
  void explain(const op::PartitionedSend& op, Fields& resolved) const;

  template <detail::HasCalls Op>
  [[gnu::always_inline]] void call(const Op& op) {
    issue(op, comm_, detail::Block{});
  }
  template <detail::HasCalls Op>
  [[gnu::always_inline]] void post(const Op& op, auto& record) {
    issue(op, comm_, detail::Post{record.add()});
  }

  template <detail::HasCalls Op>
  [[gnu::always_inline]] void post_each(std::span<const Op> operations, Batch& record) {
    record.requests.resize(record.requests.size() + operations.size(), MPI_REQUEST_NULL);
    MPI_Request* request = record.requests.data() + record.requests.size() - operations.size();
    for (const Op& op : operations) issue(op, comm_, detail::Post{request++});
  }

  [[gnu::always_inline]] void call(const op::Exchange& op) {
    const auto& [send, receive] = op;
    detail::check(MPI_Sendrecv(send.data.data, detail::bytes_in(send.data), MPI_BYTE, send.peer,
                               send.tag, receive.data.data, detail::bytes_in(receive.data),
                               MPI_BYTE, receive.peer, receive.tag, comm_.get(), MPI_STATUS_IGNORE),
                  "MPI_Sendrecv");
  }
  [[gnu::always_inline]] void post(const op::Exchange& op, auto& record) {
    post(op.receive, record);
    post(op.send, record);
  }

  static auto resolve(const detail::Resolves auto& op) { return detail::resolve(op); }
  [[gnu::always_inline]] static void call(const detail::Resolves auto& op) { call(resolve(op)); }
  [[gnu::always_inline]] static void post(const detail::Resolves auto& op, auto& record) {
    post(resolve(op), record);
  }

  [[gnu::always_inline]] static void call(const detail::Resolved auto& op) {
    op.start();
    op.how.window->end(op.how.flush, op.how.peer);
  }
  [[gnu::always_inline]] static void post(const detail::Resolved auto& op, auto& record) {
    const detail::Access& how = op.how;
    if (record.single && how.has_request) {
      op.start(record.add());
      if (how.request_completes) return;
    } else {
      op.start();
    }
    owe(record, {how.window, how.peer, how.flush});
  }
  [[gnu::always_inline]] static void post(const detail::Resolved auto& op, OneAccess& record) {
    record.how = &op.how;
    if (op.how.has_request) {
      op.start(&record.request);
    } else {
      op.start();
      record.request = MPI_REQUEST_NULL;
    }
  }
  /// A run of operations on one peer owes one flush.
  template <detail::Resolved Op>
  [[gnu::always_inline]] static void post_each(std::span<const Op> operations, Batch& record) {
    const detail::Access* owing = nullptr;
    for (const Op& op : operations) {
      if (owing != nullptr && owing->window == op.how.window && owing->peer == op.how.peer &&
          owing->flush == op.how.flush) [[likely]] {
        op.start();
      } else {
        post(op, record);
        owing = record.single ? nullptr : &op.how;
      }
    }
  }

  [[gnu::always_inline]] static void post(const op::Flush& op, auto& record) {
    owe(record, {&detail::RmaWindow::of(op.region), op.peer, detail::Ending::flush});
  }

  static void post(const op::Epoch& op, auto& record) { enter(op, record.owed); }

  template <detail::HasPersistentCall Op>
  op::Start prepare(const Op& op) {
    return prepare_all(op);
  }
  op::Start prepare(const op::Exchange& op) { return prepare_all(op.receive, op.send); }

  template <detail::OneOf<op::PartitionedSend, op::PartitionedReceive> Op>
    requires detail::has_partitions<>
  op::Start prepare(const Op& op) {
    const auto persistent = std::make_shared<detail::Persistent>(abandoned_);
    const auto& message = op.message;
    const MPI_Count each = detail::bytes_of_partition(message.data, op.partitions);
    if constexpr (std::is_same_v<Op, op::PartitionedSend>) {
      persistent->partitions_to_send = op.partitions;
      detail::check(MPI_Psend_init(message.data.data, op.partitions, each, MPI_BYTE, message.peer,
                                   message.tag, comm_.get(), MPI_INFO_NULL, persistent->add()),
                    "MPI_Psend_init");
    } else {
      detail::check(MPI_Precv_init(message.data.data, op.partitions, each, MPI_BYTE, message.peer,
                                   message.tag, comm_.get(), MPI_INFO_NULL, persistent->add()),
                    "MPI_Precv_init");
    }
    return {persistent};
  }

  [[gnu::always_inline]] void call(const op::Start& op) { wait_for(start(op)); }
  [[gnu::always_inline]] static void post(const op::Start& op, auto& record) {
    for (MPI_Request request : start(op)) *record.add() = request;
    if constexpr (requires { record.persistent; }) record.persistent = true;
  }

  [[gnu::always_inline]] static bool test(Request& record) {
    for (; record.count > 0; --record.count) {
      if (!test_one(record.requests[record.count - 1])) return false;
    }
    return true;
  }
  [[gnu::always_inline]] bool test(Batch& record) {
    if (record.requests.size() == 1) return test_one(record.requests.front());
    return record.requests.empty() || test_many(record);
  }

  [[gnu::always_inline]] static bool test(OneRequest& record) { return test_one(record.request); }

  void wait(OneRequest& record) { wait_for({&record.request, 1}); }
  void wait(Request& record) { wait_for({record.requests.data(), std::exchange(record.count, 0)}); }
  void wait(Batch& record) { wait_for(std::span(record.requests).subspan(record.done)); }

  static void finish(OneRequest& /*record*/) {}
  [[gnu::always_inline]] static void finish(OneAccess& record) {
    const detail::Access& how = *record.how;
    if (!how.request_completes) how.window->end(how.flush, how.peer);
  }
  [[gnu::always_inline]] static void finish(Request& record) { pay(record.owed); }
  [[gnu::always_inline]] static void finish(Batch& record) {
    record.requests.clear();
    record.done = 0;
    record.persistent = false;
    pay(record.owed);
  }

 private:
  /// Throws `Unsupported` if the library cannot carry `op` out. An idle rank's `peer` is negative.
  template <class Op>
  void require_support(const Op& op, int peer) const;
  void note_completion(Completion completion, Fields& resolved) const;

  /// A record remembers one ending, so an earlier one of another kind is made at once.
  [[gnu::always_inline]] static void owe(auto& record, const detail::Owed& now) {
    detail::Owed& owed = record.owed;
    if (owed.window != nullptr) {
      if (owed.window == now.window && owed.peer == now.peer && owed.ending == now.ending) return;
      pay(owed);
    }
    owed = now;
  }
  [[gnu::always_inline]] static void pay(detail::Owed& owed) {
    if (owed.window != nullptr) std::exchange(owed.window, nullptr)->end(owed.ending, owed.peer);
  }

  static void enter(const op::Epoch& op, detail::Owed& owed);

  op::Start prepare_all(const auto&... ops) {
    const auto persistent = std::make_shared<detail::Persistent>(abandoned_);
    (issue(ops, comm_, detail::Prepare{persistent->add()}), ...);
    return {persistent};
  }
  static std::span<MPI_Request> start(const op::Start& op);

  [[gnu::always_inline]] static bool test_one(MPI_Request& request) {
    int done = 0;
    detail::check(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "MPI_Test");
    return done != 0;
  }
  bool test_many(Batch& record);
  void wait_for(std::span<MPI_Request> requests);
  void check_each(int code, const char* call, std::size_t count) const;

  detail::Communicator comm_;
  Pulse& pulse_;
  Needs needs_;
  const Placement& placement_;
  bool abandoned_ = false;
  std::string one_sided_ = "unknown";
  std::array<MPI_Status, 128> statuses_{};
};

}  // namespace wirelap::mpi
