#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>
#include <wirelap/job/job.hpp>
#include <wirelap/mpi/calls.hpp>
#include <wirelap/transport/concepts.hpp>

namespace wirelap::mpi {
namespace detail {

/// The flush that completes a record's one-sided operations. MPI has no nonblocking one.
struct OwedFlush {
  const RmaWindow* window = nullptr;
  int peer;
  Completion completion;
};

[[gnu::always_inline]] inline void flush(const RmaWindow& window, int peer, Completion completion) {
  if (completion == Completion::remote) {
    check(MPI_Win_flush(peer, window.get()), "MPI_Win_flush");
  } else {
    check(MPI_Win_flush_local(peer, window.get()), "MPI_Win_flush_local");
  }
}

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
    detail::OwedFlush owed;
  };

  struct Batch {
    Batch(Transport& /*transport*/, std::size_t capacity) : single(capacity == 1) {
      requests.reserve(2 * capacity);
    }
    MPI_Request* add() { return &requests.emplace_back(MPI_REQUEST_NULL); }
    bool single;  ///< One RMA operation is awaited by its request, and several by one flush.
    std::vector<MPI_Request> requests;
    std::size_t done = 0;
    unsigned misses = 0;
    detail::OwedFlush owed{};
  };

  /// Collective over `communicator`, whose ranks must be the job's.
  Transport(Job& job, MPI_Comm communicator);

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

  static void explain(const op::Put& op, Fields& resolved) {
    resolved["completion"] = op.completion == Completion::remote ? "flush" : "local";
  }

  template <detail::HasTwins Op>
  [[gnu::always_inline]] void call(const Op& op) {
    issue(op, comm_, detail::Block{});
  }
  template <detail::HasTwins Op>
  [[gnu::always_inline]] void post(const Op& op, auto& record) {
    issue(op, comm_, detail::Start{record.add()});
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

  [[gnu::always_inline]] static void call(const op::Put& op) {
    const auto& window = transfer<&MPI_Put>("MPI_Put", op.source, op.peer, op.target);
    detail::flush(window, op.peer, op.completion);
  }
  [[gnu::always_inline]] static void post(const op::Put& op, auto& record) {
    if (record.single) {
      const auto& window =
          transfer<&MPI_Rput>("MPI_Rput", op.source, op.peer, op.target, record.add());
      if (op.completion == Completion::remote) owe(record, {&window, op.peer, op.completion});
    } else {
      const auto& window = transfer<&MPI_Put>("MPI_Put", op.source, op.peer, op.target);
      owe(record, {&window, op.peer, op.completion});
    }
  }

  [[gnu::always_inline]] static void call(const op::Get& op) {
    const auto& window = transfer<&MPI_Get>("MPI_Get", op.destination, op.peer, op.source);
    detail::flush(window, op.peer, Completion::remote);
  }
  [[gnu::always_inline]] static void post(const op::Get& op, auto& record) {
    if (record.single) {
      transfer<&MPI_Rget>("MPI_Rget", op.destination, op.peer, op.source, record.add());
    } else {
      const auto& window = transfer<&MPI_Get>("MPI_Get", op.destination, op.peer, op.source);
      owe(record, {&window, op.peer, Completion::remote});
    }
  }

  [[gnu::always_inline]] static void post(const op::Flush& op, auto& record) {
    owe(record, {&detail::RmaWindow::of(op.region), op.peer, Completion::remote});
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

  void wait(Request& record) { wait_for({record.requests.data(), std::exchange(record.count, 0)}); }
  void wait(Batch& record) { wait_for(std::span(record.requests).subspan(record.done)); }

  [[gnu::always_inline]] static void finish(Request& record) { pay(record.owed); }
  [[gnu::always_inline]] static void finish(Batch& record) {
    record.requests.clear();
    record.done = 0;
    pay(record.owed);
  }

 private:
  template <auto Call>
  [[gnu::always_inline]] static const detail::RmaWindow& transfer(const char* name, Buffer local,
                                                                  int peer, Remote remote,
                                                                  auto... request) {
    const auto& window = detail::RmaWindow::of(remote.region);
    const int count = detail::bytes_in(local);
    detail::check(Call(local.data, count, MPI_BYTE, peer, window.displacement(peer, remote.offset),
                       count, MPI_BYTE, window.get(), request...),
                  name);
    return window;
  }

  /// A record remembers one flush, so an earlier one of another kind is made at once.
  [[gnu::always_inline]] static void owe(auto& record, const detail::OwedFlush& flush) {
    detail::OwedFlush& owed = record.owed;
    if (owed.window != nullptr && (owed.window != flush.window || owed.peer != flush.peer ||
                                   owed.completion != flush.completion)) [[unlikely]] {
      pay(owed);
    }
    owed = flush;
  }
  [[gnu::always_inline]] static void pay(detail::OwedFlush& owed) {
    if (owed.window == nullptr) return;
    detail::flush(*std::exchange(owed.window, nullptr), owed.peer, owed.completion);
  }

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
  bool abandoned_ = false;
  std::string one_sided_ = "unknown";
  std::array<MPI_Status, 128> statuses_{};
};

}  // namespace wirelap::mpi
