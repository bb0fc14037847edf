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

// `access` starts an operation. With a request, it makes the call that takes one.

template <auto Call>
[[gnu::always_inline]] inline void transfer(const char* name, Buffer local, int peer, Remote remote,
                                            auto... request) {
  const RmaWindow& window = RmaWindow::of(remote.region);
  const int count = bytes_in(local);
  check(Call(local.data, count, MPI_BYTE, peer, window.displacement(peer, remote.offset), count,
             MPI_BYTE, window.get(), request...),
        name);
}

[[gnu::always_inline]] inline void access(const op::Put& op) {
  transfer<&MPI_Put>("MPI_Put", op.source, op.peer, op.target);
}
[[gnu::always_inline]] inline void access(const op::Put& op, MPI_Request* request) {
  transfer<&MPI_Rput>("MPI_Rput", op.source, op.peer, op.target, request);
}
[[gnu::always_inline]] inline void access(const op::Get& op) {
  transfer<&MPI_Get>("MPI_Get", op.destination, op.peer, op.source);
}
[[gnu::always_inline]] inline void access(const op::Get& op, MPI_Request* request) {
  transfer<&MPI_Rget>("MPI_Rget", op.destination, op.peer, op.source, request);
}
void access(const op::Atomic& op, MPI_Request* request = nullptr);

/// What the transport needs to know of a one-sided operation, whichever it is.
struct Access {
  RmaWindow& window;
  Ending flush;
  bool has_request;        ///< MPI has a call for it that gives a request.
  bool request_completes;  ///< That request's completion is the operation's, without a flush.
};

[[gnu::always_inline]] inline Access access_of(const op::Put& op) {
  return {RmaWindow::of(op.target.region), flush_for(op.completion), true,
          op.completion == Completion::local};
}
[[gnu::always_inline]] inline Access access_of(const op::Get& op) {
  return {RmaWindow::of(op.source.region), Ending::flush, true, true};
}
[[gnu::always_inline]] inline Access access_of(const op::Atomic& op) {
  using enum op::Atomic::Kind;
  // A request that fetches tells that the old value has come, not that the new one is in place.
  const Completion completion = op.kind == accumulate ? op.completion : Completion::remote;
  return {RmaWindow::of(op.target.region), flush_for(completion),
          op.kind == accumulate || op.kind == get_accumulate, completion == Completion::local};
}

template <class Op>
concept Accesses = requires(const Op& op) { access_of(op); };

}  // namespace wirelap::mpi::detail
