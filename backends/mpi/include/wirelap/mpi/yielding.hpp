#pragma once

namespace wirelap::mpi::detail {

/// While a `Yielding` lives, MPI's blocking calls yield the core between their polls, if the
/// library allows that. Otherwise a rank keeps the core that its peer needs until the scheduler
/// takes it, and each message seems to take a time slice.
class Yielding {
 public:
  /// Does nothing unless `wanted`.
  explicit Yielding(bool wanted);
  Yielding(const Yielding&) = delete;
  Yielding& operator=(const Yielding&) = delete;
  ~Yielding();

  static bool is_possible();

 private:
  bool active_;
  bool before_ = false;
};

}  // namespace wirelap::mpi::detail
