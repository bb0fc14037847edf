#pragma once

#include <mpi.h>

#include <climits>
#include <cstddef>
#include <vector>
#include <wirelap/transport/datatype.hpp>

namespace wirelap::mpi::detail {

/// Throws an `Error` with the call's name, MPI's own text and a remedy.
[[noreturn]] void fail(int code, const char* call);
[[noreturn]] void fail_too_large(std::size_t count);

[[gnu::always_inline]] inline void check(int code, const char* call) {
  if (code != MPI_SUCCESS) [[unlikely]] {
    fail(code, call);
  }
}

[[gnu::always_inline]] inline int to_count(std::size_t count) {
  if (count > INT_MAX) [[unlikely]] {
    fail_too_large(count);
  }
  return static_cast<int>(count);
}

[[gnu::always_inline]] inline int bytes_in(Buffer buffer) { return to_count(buffer.size); }
[[gnu::always_inline]] inline int elements_in(Buffer buffer, ElementType type) {
  return to_count(size_of(type) == 4 ? buffer.size / 4 : buffer.size / 8);
}

[[gnu::always_inline]] inline MPI_Datatype datatype_of(ElementType type) {
  if (type == ElementType::float64) return MPI_DOUBLE;
  if (type == ElementType::float32) return MPI_FLOAT;
  return type == ElementType::int64 ? MPI_INT64_T : MPI_INT32_T;
}

/// A private duplicate of a communicator, on which errors are returned. Collective.
class Communicator {
 public:
  explicit Communicator(MPI_Comm original);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator() { free(); }

  [[nodiscard]] MPI_Comm get() const { return handle_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  void free();

 private:
  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
};

struct DerivedType final : Datatype {
  DerivedType(Buffer memory, const Strided& shape, TypeMethod method);
  DerivedType(const DerivedType&) = delete;
  DerivedType& operator=(const DerivedType&) = delete;
  ~DerivedType() override;

  static const DerivedType& of(const Datatype* type) {
    return *static_cast<const DerivedType*>(type);
  }

  void* data;
  int count = 1;
  MPI_Datatype type = MPI_DATATYPE_NULL;
};

/// An allocated window, in one passive epoch for its whole life.
class RmaWindow final : public Region {
 public:
  RmaWindow(MPI_Comm communicator, std::size_t bytes, const bool& abandoned);
  RmaWindow(const RmaWindow&) = delete;
  RmaWindow& operator=(const RmaWindow&) = delete;
  ~RmaWindow() override;

  void synchronize() override;

  static const RmaWindow& of(const Region* region) {
    return *static_cast<const RmaWindow*>(region);
  }
  [[nodiscard]] MPI_Win get() const { return handle_; }
  /// MPI aligns each rank's part as it likes, so each has its own way to the first whole page.
  [[nodiscard]] MPI_Aint displacement(int peer, std::size_t offset) const {
    return paddings_[static_cast<std::size_t>(peer)] + static_cast<MPI_Aint>(offset);
  }

 private:
  MPI_Win handle_ = MPI_WIN_NULL;
  std::vector<MPI_Aint> paddings_;
  const bool& abandoned_;
};

}  // namespace wirelap::mpi::detail
