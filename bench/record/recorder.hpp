#pragma once

// Turns a rank's MPI calls into events. One thread uses it at a time.

#include <atomic>
#include <span>
#include <unordered_map>

#include "record/event_file.hpp"
#include "record/operation.hpp"

namespace wirelap::record {

/// An MPI function. It needs no constructor to run, since a library's own may call MPI.
struct Function {
  static constexpr std::uint32_t unused = UINT32_MAX;

  const char* name;
  OTF2_RegionRole role;
  std::uint32_t region = unused;
  std::atomic<std::uint64_t> on_other_threads = 0;
  Function* next_on_other_threads = nullptr;
};

/// Counts a call that cannot be recorded, since another thread may be recording. Any thread may
/// call it.
void count_on_other_thread(Function& function);

class Recorder {
 public:
  Recorder(Folder folder, int rank, int ranks, std::uint64_t most_bytes);

  [[nodiscard]] bool is_on() const { return is_on_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t now() const { return file_.now(); }

  /// Records a call that began at `start` and has returned. `tell` calls the members below. Nothing
  /// that goes wrong here reaches the program.
  [[gnu::always_inline]] void record(Function& function, std::uint64_t start, auto tell) {
    if (!is_on()) return;  // A callback within the call may have ended the recording.
    guarded([&] {
      enter(function, start);
      tell();
      leave(function);
    });
  }
  /// Records a poll that found nothing complete. A loop of those becomes one call.
  void record_poll(Function& function, std::uint64_t start);

  // An operation that is over when its call returns.
  void whole(const Operation& operation, const MPI_Status* status);
  // One that a request, or a matched probe's message, stands for.
  void start(std::uintptr_t handle, Operation&& operation);
  void prepare(std::uintptr_t handle, Operation&& operation);
  void start_prepared(std::uintptr_t handle);
  void cancel(std::uintptr_t handle);
  void complete(std::uintptr_t handle, const MPI_Status& status);
  void free(std::uintptr_t handle);
  void hand_over(std::uintptr_t from, std::uintptr_t to);
  void not_recorded();

  /// Ends the recording. On rank 0 that finishes the trace, and waits for the other ranks.
  void finish();

  Communicators communicators;

 private:
  struct Request {
    Operation operation;
    std::uint64_t id = 0;  ///< That of its first message. Each further one has the next.
    bool is_active = false;
    bool is_persistent = false;
    bool may_be_cancelled = false;
  };
  struct Loop {
    Function* function = nullptr;
    std::uint64_t polls = 0;
    std::uint64_t inside = 0;
  };

  [[gnu::always_inline]] void guarded(auto write) {
    try {
      write();
    } catch (const std::exception& error) {
      give_up(error.what());
    }
  }
  std::uint32_t region_of(Function& function);
  void enter(Function& function, std::uint64_t start);
  void leave(Function& function);
  /// The call's end. It is read as late as can be, so that the recorder's own time counts as the
  /// call's and not as the program's work.
  std::uint64_t end();
  void write_loop();
  void write_start(Request& request);
  void write_blocks(const Collective& collective);
  void stop(const std::string& why);
  void give_up(const std::string& why);

  Folder folder_;
  int rank_;
  int ranks_;
  EventFile file_;
  std::atomic<bool> is_on_ = true;
  bool is_lost_ = false;
  Part part_;
  std::vector<Function*> functions_;
  /// Requests that are complete from the start may share a handle.
  std::unordered_multimap<std::uintptr_t, Request> requests_;
  std::uint64_t next_id_ = 0;
  std::uint64_t time_ = 0;  ///< Of the last event.
  bool has_ended_ = false;  ///< `time_` is the present call's end.
  boost::container::small_vector<Loop, 4> loop_;
  std::uint64_t loop_start_ = 0;
  std::uint64_t loop_end_ = 0;
};

}  // namespace wirelap::record
