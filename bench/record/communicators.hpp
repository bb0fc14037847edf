#pragma once

#include <mpi.h>

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>

#include "record/part.hpp"

namespace wirelap::record {

struct Communicator {
  /// Nothing if its making was not seen, or if it has processes of another job.
  std::optional<std::uint32_t> number{};
  int rank = 0;
  int size = 0;
  int peers = 0;  ///< The ranks that its calls can name: those of the other group, if it has two.
  bool has_two_groups = false;
};

/// The program's communicators, by their handles.
class Communicators {
 public:
  /// The reference holds until the next call.
  const Communicator& operator[](MPI_Comm handle) {
    if (last_ == nullptr || has_freed_.load(std::memory_order_relaxed) || handle != last_handle_)
        [[unlikely]] {
      look_up(handle);
    }
    return *last_;
  }

  /// Adds `handle`, whose groups are those of `like`: itself, unless it cannot be used yet.
  void add(MPI_Comm handle, MPI_Comm like, std::uint32_t parent);
  void forget(MPI_Comm handle);
  /// Like `forget`, for any thread. It takes effect before the next look-up.
  void forget_soon(MPI_Comm handle);

  /// Whether the tables have outgrown the memory that the recorder may take.
  [[nodiscard]] bool is_full() const { return bytes_ > most_bytes; }
  void move_to(Part& part);

 private:
  /// OTF2 must also fit a rank's numbers into one record.
  static constexpr std::size_t most_bytes = 8 << 20;

  void look_up(MPI_Comm handle);
  void forget_freed();

  std::unordered_map<MPI_Comm, Communicator> by_handle_;
  MPI_Comm last_handle_{};
  const Communicator* last_ = nullptr;
  Communicator unknown_;
  std::map<Members, std::uint32_t> members_;
  std::vector<Made> made_;
  std::size_t bytes_ = 0;

  std::mutex freed_mutex_;
  std::set<MPI_Comm> freed_;
  std::atomic<bool> has_freed_ = false;
};

}  // namespace wirelap::record
