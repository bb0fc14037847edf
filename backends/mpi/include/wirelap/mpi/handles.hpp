#pragma once

// Owners of MPI's communicators, datatypes and persistent requests.

#include <mpi.h>

#include <array>
#include <optional>
#include <vector>
#include <wirelap/job/clock.hpp>
#include <wirelap/mpi/checks.hpp>
#include <wirelap/transport/datatype.hpp>

namespace wirelap::mpi::detail {

/// A private duplicate of a communicator, or its part of one `colour`, in the order of `key`. Its
/// error handler is MPI_ERRORS_RETURN. Collective.
class Communicator {
 public:
  explicit Communicator(MPI_Comm original, std::optional<int> colour = {}, int key = 0);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator() { free(); }

  [[nodiscard]] MPI_Comm get() const { return handle_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  /// A communicator of these ranks, with `grid` as its topology. The first call for each number of
  /// dimensions is collective.
  MPI_Comm on(const Torus& grid) {
    MPI_Comm& graph = graphs_.at(grid.extents().size() - 1);
    if (graph == MPI_COMM_NULL) graph = make_graph(grid);
    return graph;
  }
  /// How long this rank took to make its last topology.
  [[nodiscard]] Duration time_for_graph() const { return time_for_graph_; }
  /// The datatypes for MPI_Alltoallw. The array outlives the call, as a nonblocking one needs.
  const MPI_Datatype* byte_for_each_rank() {
    bytes_.resize(static_cast<std::size_t>(size_), MPI_BYTE);
    return bytes_.data();
  }
  void free();

 private:
  [[nodiscard]] MPI_Comm make_graph(const Torus& grid);

  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  std::array<MPI_Comm, Torus::most_dimensions> graphs_{};
  Duration time_for_graph_{};
  std::vector<MPI_Datatype> bytes_;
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
struct PersistentRequests final : Prepared {
  explicit PersistentRequests(const bool& transport_abandoned) : abandoned(transport_abandoned) {}
  PersistentRequests(const PersistentRequests&) = delete;
  PersistentRequests& operator=(const PersistentRequests&) = delete;
  ~PersistentRequests() override;

  MPI_Request* add() { return &requests.emplace_back(MPI_REQUEST_NULL); }

  std::vector<MPI_Request> requests;
  int partitions_to_send = 0;
  const bool& abandoned;
};

}  // namespace wirelap::mpi::detail
