#pragma once

#include <mpi.h>

#include <array>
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
[[gnu::always_inline]] inline int count_of(Buffer buffer, ElementType type) {
  return to_count(elements_in(buffer, type));
}

[[gnu::always_inline]] inline MPI_Datatype datatype_of(ElementType type) {
  if (type == ElementType::float64) return MPI_DOUBLE;
  if (type == ElementType::float32) return MPI_FLOAT;
  return type == ElementType::int64 ? MPI_INT64_T : MPI_INT32_T;
}

/// Throws unless the partitions are equal.
int bytes_of_partition(Buffer buffer, int partitions);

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
  /// The same ranks, with the grid as their topology. The first call for a grid is collective.
  MPI_Comm on(const Torus& grid) {
    MPI_Comm& graph = graphs_.at(grid.extents().size() - 1);
    if (graph == MPI_COMM_NULL) graph = make_graph(grid);
    return graph;
  }
  void free();

 private:
  [[nodiscard]] MPI_Comm make_graph(const Torus& grid) const;

  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  std::array<MPI_Comm, Torus::most_dimensions> graphs_{};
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

/// The one or two persistent requests of an operation.
struct Persistent final : Prepared {
  explicit Persistent(const bool& transport_abandoned) : abandoned(transport_abandoned) {}
  Persistent(const Persistent&) = delete;
  Persistent& operator=(const Persistent&) = delete;
  ~Persistent() override;

  MPI_Request* add() { return &requests.emplace_back(MPI_REQUEST_NULL); }

  std::vector<MPI_Request> requests;
  int partitions_to_send = 0;
  const bool& abandoned;
};

}  // namespace wirelap::mpi::detail
