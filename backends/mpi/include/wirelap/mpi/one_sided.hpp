#pragma once

// MPI's windows, the calls that access them, and the calls that complete the access.

#include <map>
#include <wirelap/mpi/handles.hpp>

namespace wirelap::mpi::detail {

/// The blocking call that completes one-sided operations.
enum class Ending : unsigned char {
  flush,
  flush_local,
  unlock,
  fence,
  complete,
  wait,
  complete_and_wait
};

constexpr Ending flush_for(Completion completion) {
  return completion == Completion::remote ? Ending::flush : Ending::flush_local;
}

/// Under `RmaSync::flush` it is in one passive epoch for its whole life. Collective.
class RmaWindow final : public Region {
 public:
  RmaWindow(MPI_Comm communicator, std::size_t bytes, Needs needs, const bool& abandoned);
  RmaWindow(const RmaWindow&) = delete;
  RmaWindow& operator=(const RmaWindow&) = delete;
  ~RmaWindow() override;

  /// Collective under `RmaSync::fence`.
  void synchronize() override;

  static RmaWindow& of(Region* region) { return *static_cast<RmaWindow*>(region); }
  [[nodiscard]] MPI_Win get() const { return handle_; }
  /// MPI aligns each rank's part as it likes, so each has its own way to the first whole page.
  [[nodiscard]] MPI_Aint displacement(int peer, std::size_t offset) const {
    return paddings_[static_cast<std::size_t>(peer)] + static_cast<MPI_Aint>(offset);
  }

  /// Opens the epoch, and gives the call that closes it.
  Ending open(const op::Epoch& epoch);

  [[gnu::always_inline]] void end(Ending ending, int peer) {
    if (ending == Ending::flush) [[likely]] {
      check(MPI_Win_flush(peer, handle_), "MPI_Win_flush");
    } else {
      end_otherwise(ending, peer);
    }
  }

 private:
  void end_otherwise(Ending ending, int peer);
  MPI_Group group_of(int peer);

  MPI_Win handle_ = MPI_WIN_NULL;
  std::vector<MPI_Aint> paddings_;
  RmaSync sync_;
  int rank_ = 0;
  void* own_memory_ = nullptr;
  std::map<int, MPI_Group> groups_;
  const bool& abandoned_;
};

/// What the transport needs to know of a one-sided operation, whichever it is.
struct Access {
  RmaWindow* window;
  int peer;
  Ending flush;
  bool has_request;        ///< MPI has a call for it that gives a request.
  bool request_completes;  ///< That request's completion is the operation's, without a flush.
};

/// A put or a get, with MPI's arguments worked out. The fastest take little longer than that work.
template <bool Puts>
struct Transfer {
  Transfer(int peer, Buffer local, Remote remote, Completion completion)
      : how{&RmaWindow::of(remote.region), peer, flush_for(completion), true,
            !Puts || completion == Completion::local},
        data(local.data),
        count(bytes_in(local)),
        at(how.window->displacement(peer, remote.offset)),
        handle(how.window->get()) {}

  [[gnu::always_inline]] void start() const {
    if constexpr (Puts) {
      check(MPI_Put(data, count, MPI_BYTE, how.peer, at, count, MPI_BYTE, handle), "MPI_Put");
    } else {
      check(MPI_Get(data, count, MPI_BYTE, how.peer, at, count, MPI_BYTE, handle), "MPI_Get");
    }
  }
  [[gnu::always_inline]] void start(MPI_Request* request) const {
    if constexpr (Puts) {
      check(MPI_Rput(data, count, MPI_BYTE, how.peer, at, count, MPI_BYTE, handle, request),
            "MPI_Rput");
    } else {
      check(MPI_Rget(data, count, MPI_BYTE, how.peer, at, count, MPI_BYTE, handle, request),
            "MPI_Rget");
    }
  }

  Access how;
  void* data;
  int count;
  MPI_Aint at;
  MPI_Win handle;
};

struct AtomicAccess {
  explicit AtomicAccess(const op::Atomic& atomic);
  void start(MPI_Request* request = nullptr) const;

  Access how;
  op::Atomic op;
};

inline Transfer<true> resolve(const op::Put& op) {
  return {op.peer, op.source, op.target, op.completion};
}
inline Transfer<false> resolve(const op::Get& op) {
  return {op.peer, op.destination, op.source, Completion::remote};
}
inline AtomicAccess resolve(const op::Atomic& op) { return AtomicAccess(op); }

template <class Op>
concept Resolves = requires(const Op& op) { resolve(op); };

template <class Op>
concept Resolved = std::same_as<decltype(Op::how), Access>;

}  // namespace wirelap::mpi::detail
