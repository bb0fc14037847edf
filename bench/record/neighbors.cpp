// The collectives among neighbours. OTF2 has no event for them, so they are written as the messages
// that MPI defines them by.

#include "record/collectives.hpp"

namespace wirelap::record {
namespace {

/// A communicator's neighbours, in the order of a collective's blocks.
struct Neighbors {
  explicit Neighbors(MPI_Comm communicator) : handle(communicator) {
    PMPI_Topo_test(handle, &topology);
    int in = 0;
    int out = 0;
    if (topology == MPI_CART) {
      PMPI_Cartdim_get(handle, &out);
      sources.resize(2 * static_cast<std::size_t>(out));
      for (std::size_t side = 0; side < sources.size(); side += 2)
        PMPI_Cart_shift(handle, static_cast<int>(side / 2), 1, &sources[side], &sources[side + 1]);
      targets = sources;
    } else if (topology == MPI_GRAPH) {
      PMPI_Graph_neighbors_count(handle, on(handle).rank, &out);
      sources.resize(static_cast<std::size_t>(out));
      if (out > 0) PMPI_Graph_neighbors(handle, on(handle).rank, out, sources.data());
      targets = sources;
    } else {
      int has_weights = 0;
      PMPI_Dist_graph_neighbors_count(handle, &in, &out, &has_weights);
      // MPI takes no null array, even for no neighbours.
      sources.resize(static_cast<std::size_t>(in) + 1);
      targets.resize(static_cast<std::size_t>(out) + 1);
      std::vector<int> weights(sources.size() + targets.size());
      PMPI_Dist_graph_neighbors(handle, in, sources.data(), weights.data(), out, targets.data(),
                                &weights[sources.size()]);
      sources.pop_back();
      targets.pop_back();
    }
  }

  /// `out` and `in` give the bytes of a block, by its index.
  Operation messages(auto out, auto in) const {
    // On a grid one rank may be the neighbour on both sides, and the side then tells its blocks
    // apart.
    const auto tag = [this](std::size_t side) {
      return trace_format::neighbor_tag |
             (topology == MPI_CART ? static_cast<std::uint32_t>(side) : 0);
    };
    Operation operation(on(handle));
    for (std::size_t block = 0; block < sources.size(); ++block) {
      if (sources[block] != MPI_PROC_NULL)
        operation.add({Message::receive, sources[block], tag(block ^ 1), in(block)});
    }
    for (std::size_t block = 0; block < targets.size(); ++block) {
      if (targets[block] != MPI_PROC_NULL)
        operation.add({Message::send, targets[block], tag(block), out(block)});
    }
    return operation;
  }

  MPI_Comm handle;
  int topology = MPI_UNDEFINED;
  std::vector<int> sources, targets;
};

auto each(MPI_Count count, MPI_Datatype type) {
  return [=](std::size_t /*block*/) { return bytes_of(count, type); };
}

constexpr auto even = [](auto, MPI_Count out, MPI_Datatype out_type, auto, MPI_Count in,
                         MPI_Datatype in_type, MPI_Comm handle, auto...) {
  return Neighbors(handle).messages(each(out, out_type), each(in, in_type));
};

constexpr auto varied_in = [](auto, MPI_Count out, MPI_Datatype out_type, auto, auto counts, auto,
                              MPI_Datatype in_type, MPI_Comm handle, auto...) {
  return Neighbors(handle).messages(each(out, out_type), listed(counts, in_type));
};

constexpr auto varied = [](auto, auto out_counts, auto, auto out_types, auto, auto in_counts, auto,
                           auto in_types, MPI_Comm handle, auto...) {
  return Neighbors(handle).messages(listed(out_counts, out_types), listed(in_counts, in_types));
};

}  // namespace

WIRELAP_COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, 7, COLL_OTHER, even)
WIRELAP_COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, 8, COLL_OTHER, varied_in)
WIRELAP_COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, 7, COLL_OTHER, even)
WIRELAP_COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, 9, COLL_OTHER, varied)
WIRELAP_COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, 9, COLL_OTHER, varied)

}  // namespace wirelap::record
