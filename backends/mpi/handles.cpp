#include <exception>
#include <wirelap/mpi/handles.hpp>

#include "algorithms.hpp"

namespace wirelap::mpi::detail {
namespace {

/// Replaces `handle` by a duplicate whose collectives are those of Open MPI's `tuned`, and not of a
/// component that outranks it, such as `han`.
void prefer_tuned(MPI_Comm& handle) {
  MPI_Info info = MPI_INFO_NULL;
  check(MPI_Info_create(&info), "MPI_Info_create");
  check(MPI_Info_set(info, "ompi_comm_coll_preference", "tuned"), "MPI_Info_set");
  MPI_Comm original = handle;
  check(MPI_Comm_dup_with_info(original, info, &handle), "MPI_Comm_dup_with_info");
  MPI_Info_free(&info);
  MPI_Comm_free(&original);
}

}  // namespace

Communicator::Communicator(MPI_Comm original, std::optional<int> colour, int key) {
  graphs_.fill(MPI_COMM_NULL);
  if (colour) {
    check(MPI_Comm_split(original, *colour, key, &handle_), "MPI_Comm_split");
    if (prefers_tuned) prefer_tuned(handle_);
  } else {
    check(MPI_Comm_dup(original, &handle_), "MPI_Comm_dup");
  }
  check(MPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  check(MPI_Comm_rank(handle_, &rank_), "MPI_Comm_rank");
  check(MPI_Comm_size(handle_, &size_), "MPI_Comm_size");
}

// Not MPI_Cart_create: where an extent is below three it lists a neighbour twice, and MPIs differ
// in which block they then take for which.
MPI_Comm Communicator::make_graph(const Torus& grid) {
  const Duration start = monotonic_now();
  const std::span<const int> ranks = grid.neighbors();
  const int count = to_count(ranks.size());
  // MPI_UNWEIGHTED may be a made-up address, which compilers take for an overrun.
  const int* volatile const unweighted = MPI_UNWEIGHTED;
  MPI_Comm graph = MPI_COMM_NULL;
  check(MPI_Dist_graph_create_adjacent(handle_, count, ranks.data(), unweighted, count,
                                       ranks.data(), unweighted, MPI_INFO_NULL, 0, &graph),
        "MPI_Dist_graph_create_adjacent");
  check(MPI_Comm_set_errhandler(graph, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  time_for_graph_ = monotonic_now() - start;
  return graph;
}

void Communicator::free() {
  // Freeing is collective, and the other ranks know nothing of an exception here.
  if (handle_ == MPI_COMM_NULL || std::uncaught_exceptions() > 0) return;
  for (MPI_Comm& graph : graphs_) {
    if (graph != MPI_COMM_NULL) MPI_Comm_free(&graph);
  }
  MPI_Comm_free(&handle_);
}

PersistentRequests::~PersistentRequests() {
  for (MPI_Request& request : requests) {
    if (!abandoned && request != MPI_REQUEST_NULL) MPI_Request_free(&request);
  }
}

}  // namespace wirelap::mpi::detail
