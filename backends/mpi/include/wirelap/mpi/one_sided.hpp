#pragma once

// MPI's windows, the calls that access them, and the calls that complete the access.

#include <map>
#include <wirelap/mpi/handles.hpp>

namespace wirelap::mpi::detail {

/// The synchronisation call that completes one-sided operations: MPI_Win_flush, and so on.
enum class SyncCall : unsigned char {
  flush,
  flush_local,
  unlock,
  unlock_all,
  fence,
  complete,
  wait,
  complete_and_wait
};

constexpr SyncCall flush_for(Completion completion) {
  return completion == Completion::remote ? SyncCall::flush : SyncCall::flush_local;
}

/// An MPI window. If flushes complete its operations, it stays in one MPI_Win_lock_all epoch for
/// its whole life. Collective.
class RmaWindow final : public Region {
 public:
  /// If `given` is null, MPI allocates the memory.
  RmaWindow(MPI_Comm communicator, std::size_t bytes, Needs needs, const bool& abandoned,
            std::unique_ptr<Pages> given);
  RmaWindow(const RmaWindow&) = delete;
  RmaWindow& operator=(const RmaWindow&) = delete;
  ~RmaWindow() override;

  /// Collective under `RmaSync::fence`.
  void synchronize() override;

  static RmaWindow& of(Region* region) { return *static_cast<RmaWindow*>(region); }
  [[nodiscard]] MPI_Win get() const { return handle_; }
  /// The displacement of byte `offset` of `peer`'s buffer. The buffer may start at the first whole
  /// page of the peer's part of the window, so the padding before it differs by rank.
  [[nodiscard]] MPI_Aint displacement(int peer, std::size_t offset) const {
    return paddings_[static_cast<std::size_t>(peer)] + static_cast<MPI_Aint>(offset);
  }

  /// The completion that an operation really gets when it asks for `level`.
  [[nodiscard]] Completion reach(Completion level) const {
    return sync_ == RmaSync::flush_local ? Completion::local : level;
  }

  /// Opens the epoch, and returns the call that closes it.
  SyncCall open(const op::Epoch& epoch);

  [[gnu::always_inline]] void complete(SyncCall call, int peer) {
    if (call == SyncCall::flush) [[likely]] {
      check(MPI_Win_flush(peer, handle_), "MPI_Win_flush");
    } else {
      complete_by_other_call(call, peer);
    }
  }

 private:
  void complete_by_other_call(SyncCall call, int peer);
  MPI_Group group_of(int peer);

  MPI_Win handle_ = MPI_WIN_NULL;
  std::vector<MPI_Aint> paddings_;
  RmaSync sync_;
  int rank_ = 0;
  void* base_ = nullptr;  ///< Null if MPI_Win_allocate made the memory, which the window owns.
  std::unique_ptr<Pages> given_;
  bool is_attached_ = false;
  std::map<int, MPI_Group> groups_;
  const bool& abandoned_;
};

/// How a one-sided operation is completed, whichever operation it is.
struct RmaCompletion {
  /// Does what `RmaWindow::complete` does, with one load less on the way to MPI_Win_flush.
  [[gnu::always_inline]] void call_flush() const {
    if (flush == SyncCall::flush) [[likely]] {
      check(MPI_Win_flush(peer, handle), "MPI_Win_flush");
    } else {
      window->complete(flush, peer);
    }
  }

  RmaWindow* window;
  MPI_Win handle;
  int peer;
  SyncCall flush;
  bool has_request;        ///< MPI has a request-based call for the operation, such as MPI_Rput.
  bool request_completes;  ///< The request alone completes the operation, without a flush.
};

/// A put or a get, with MPI's arguments worked out before the timing. Within a host, that work
/// would be a good part of the operation's time.
template <bool IsPut>
struct ResolvedTransfer {
  ResolvedTransfer(int peer, Buffer local, Remote remote, Completion level)
      : completion{&RmaWindow::of(remote.region),
                   RmaWindow::of(remote.region).get(),
                   peer,
                   flush_for(RmaWindow::of(remote.region).reach(level)),
                   true,
                   !IsPut || level == Completion::local},
        data(local.data),
        count(bytes_in(local)),
        displacement(completion.window->displacement(peer, remote.offset)) {}

  [[gnu::always_inline]] void start() const {
    if constexpr (IsPut) {
      check(MPI_Put(data, count, MPI_BYTE, completion.peer, displacement, count, MPI_BYTE,
                    completion.handle),
            "MPI_Put");
    } else {
      check(MPI_Get(data, count, MPI_BYTE, completion.peer, displacement, count, MPI_BYTE,
                    completion.handle),
            "MPI_Get");
    }
  }
  [[gnu::always_inline]] void start(MPI_Request* request) const {
    if constexpr (IsPut) {
      check(MPI_Rput(data, count, MPI_BYTE, completion.peer, displacement, count, MPI_BYTE,
                     completion.handle, request),
            "MPI_Rput");
    } else {
      check(MPI_Rget(data, count, MPI_BYTE, completion.peer, displacement, count, MPI_BYTE,
                     completion.handle, request),
            "MPI_Rget");
    }
  }

  RmaCompletion completion;
  void* data;
  int count;
  MPI_Aint displacement;
};

using ResolvedPut = ResolvedTransfer<true>;
using ResolvedGet = ResolvedTransfer<false>;

struct ResolvedAtomic {
  explicit ResolvedAtomic(const op::Atomic& atomic);
  void start(MPI_Request* request = nullptr) const;

  RmaCompletion completion;
  op::Atomic op;
};

inline ResolvedPut resolve(const op::Put& op) {
  return {op.peer, op.source, op.target, op.completion};
}
inline ResolvedGet resolve(const op::Get& op) {
  return {op.peer, op.destination, op.source, Completion::remote};
}
inline ResolvedAtomic resolve(const op::Atomic& op) { return ResolvedAtomic(op); }

/// A put, a get or an atomic.
template <class Op>
concept RmaPrimitive = requires(const Op& op) { resolve(op); };

/// What `resolve` returns for a put, a get or an atomic.
template <class Op>
concept ResolvedRma = std::same_as<decltype(Op::completion), RmaCompletion>;

}  // namespace wirelap::mpi::detail
