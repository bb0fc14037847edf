#pragma once

namespace wirelap::mpi::detail {

/// While one lives, MPI's blocking calls give the core away between their polls, if the library can
/// be told to. Otherwise a rank keeps the core that its peer needs until the scheduler takes it,
/// and a message reads as a time slice.
class Yielding {
 public:
  /// It does nothing unless `wanted`.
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
