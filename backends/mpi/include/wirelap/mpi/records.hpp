#pragma once

// What the transport keeps of operations between posting and completing them.

#include <array>
#include <utility>
#include <vector>
#include <wirelap/mpi/one_sided.hpp>

namespace wirelap::mpi::detail {

/// The call, such as MPI_Win_flush, that is still needed to complete a record's one-sided
/// operations. MPI has no nonblocking one, so it is put off until the record is finished.
struct PendingSync {
  /// There is room for one call, so a different one that is pending is made now.
  [[gnu::always_inline]] void defer(RmaWindow& next_window, int next_peer, SyncCall next_call) {
    if (window == &next_window && peer == next_peer && call == next_call) return;
    run();
    *this = {&next_window, next_peer, next_call};
  }

  [[gnu::always_inline]] void run() {
    if (window != nullptr) std::exchange(window, nullptr)->complete(call, peer);
  }

  RmaWindow* window = nullptr;  ///< Null if nothing is pending.
  int peer = 0;
  SyncCall call{};
};

/// The record of a single operation of any kind. An exchange takes two requests.
struct Request {
  MPI_Request* add() { return &requests[count++]; }

  static constexpr bool single = true;
  std::array<MPI_Request, 2> requests;
  unsigned count = 0;
  PendingSync pending_sync;
};

// Most operations use one of the next two, smaller records, since setting up a record is timed.

/// The record of one send, receive, collective or get, which its request alone completes.
struct PlainRequest {
  MPI_Request* add() { return &request; }

  MPI_Request request;
};

/// The record of one put or atomic, which may also need a flush.
struct RmaRequest : PlainRequest {
  const RmaCompletion* completion;
};

/// The record of several operations that are in flight together.
struct Batch {
  explicit Batch(std::size_t capacity)
      : single(capacity == 1), requests(2 * capacity, MPI_REQUEST_NULL) {}

  MPI_Request* add() {
    MPI_Request* request = add(1);
    *request = MPI_REQUEST_NULL;
    return request;
  }
  /// Returns room for `more` requests, which the caller sets. A vector's `resize` would fill them
  /// first.
  [[gnu::always_inline]] MPI_Request* add(std::size_t more) {
    if (count + more > requests.size()) [[unlikely]] {
      requests.resize(2 * (count + more), MPI_REQUEST_NULL);
    }
    return requests.data() + std::exchange(count, count + more);
  }

  bool single;  ///< The capacity is 1, so RMA is awaited by a request, and not a shared flush.
  std::vector<MPI_Request> requests;
  std::size_t count = 0;      ///< The number of `requests` in use.
  std::size_t done = 0;       ///< The number of leading requests that are complete.
  unsigned failed_tests = 0;  ///< Calls of MPI_Testall since the last that succeeded.
  bool persistent = false;    ///< The requests are persistent: see `Transport::test_many`.
  PendingSync pending_sync{};
};

}  // namespace wirelap::mpi::detail
