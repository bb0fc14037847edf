// The collectives. MPI_IN_PLACE changes no size here: a rank's own block always counts.

#include "record/collectives.hpp"

#include <numeric>

namespace wirelap::record {
namespace {

using Sizes = std::vector<std::uint64_t>;

Sizes sizes_of(int count, const auto* counts, auto types) {
  Sizes sizes;
  while (std::ssize(sizes) < count) sizes.push_back(listed(counts, types)(sizes.size()));
  return sizes;
}

Operation of(const Communicator& communicator, Collective collective) {
  Operation operation(communicator);
  operation.collective = std::move(collective);
  return operation;
}

std::uint64_t times(int count, std::uint64_t bytes) {
  return static_cast<std::uint64_t>(count) * bytes;
}
std::uint64_t sum_of(const Sizes& sizes) { return std::reduce(sizes.begin(), sizes.end()); }

/// A rank's part in a collective with a root. Within one group, the root is also one of the leaves.
struct Rooted {
  Rooted(MPI_Comm handle, int named)
      : communicator(on(handle)),
        is_root(named == (communicator.has_two_groups ? MPI_ROOT : communicator.rank)),
        is_leaf(named != MPI_ROOT && named != MPI_PROC_NULL),
        root(is_leaf   ? static_cast<std::uint32_t>(named)
             : is_root ? OTF2_COLLECTIVE_ROOT_SELF
                       : OTF2_COLLECTIVE_ROOT_THIS_GROUP) {}

  /// Each leaf's block goes to the root, or comes `from_root`.
  [[nodiscard]] Operation even(OTF2_CollectiveOp op, bool from_root, Data at_root,
                               Data at_leaf) const {
    const std::uint64_t block = is_root ? at_root.bytes() : is_leaf ? at_leaf.bytes() : 0;
    Collective collective{op, root, is_leaf ? block : 0,
                          is_root ? times(communicator.peers, block) : 0};
    if (from_root) std::swap(collective.sent, collective.received);
    return of(communicator, collective);
  }

  [[nodiscard]] Operation varied(OTF2_CollectiveOp op, bool from_root, const auto* counts,
                                 MPI_Datatype type, Data at_leaf) const {
    Sizes all = sizes_of(is_root ? communicator.peers : 0, counts, type);
    Sizes own;
    if (is_leaf)
      own.push_back(is_root ? all[static_cast<std::size_t>(communicator.rank)] : at_leaf.bytes());
    if (from_root) std::swap(own, all);
    return of(communicator, {op, root, sum_of(own), sum_of(all), own, all});
  }

  const Communicator& communicator;
  bool is_root;
  bool is_leaf;
  std::uint32_t root;
};

Operation to_all(OTF2_CollectiveOp op, MPI_Comm handle, Data out, Data in) {
  const Communicator& communicator = on(handle);
  // Only between two groups can the sizes differ, and there MPI_IN_PLACE is not allowed.
  const std::uint64_t received = times(communicator.peers, in.bytes());
  return of(
      communicator,
      {op, OTF2_COLLECTIVE_ROOT_NONE,
       communicator.has_two_groups ? times(communicator.peers, out.bytes()) : received, received});
}

constexpr auto barrier = [](MPI_Comm handle, auto...) {
  return of(on(handle), {OTF2_COLLECTIVE_OP_BARRIER});
};

constexpr auto bcast = [](auto, MPI_Count count, MPI_Datatype type, int root, MPI_Comm handle,
                          auto...) {
  return Rooted(handle, root).even(OTF2_COLLECTIVE_OP_BCAST, true, {count, type}, {count, type});
};

constexpr auto reduce = [](auto, auto, MPI_Count count, MPI_Datatype type, auto, int root,
                           MPI_Comm handle, auto...) {
  return Rooted(handle, root).even(OTF2_COLLECTIVE_OP_REDUCE, false, {count, type}, {count, type});
};

constexpr auto gather = [](auto, MPI_Count out, MPI_Datatype out_type, auto, MPI_Count in,
                           MPI_Datatype in_type, int root, MPI_Comm handle, auto...) {
  return Rooted(handle, root)
      .even(OTF2_COLLECTIVE_OP_GATHER, false, {in, in_type}, {out, out_type});
};

constexpr auto scatter = [](auto, MPI_Count out, MPI_Datatype out_type, auto, MPI_Count in,
                            MPI_Datatype in_type, int root, MPI_Comm handle, auto...) {
  return Rooted(handle, root)
      .even(OTF2_COLLECTIVE_OP_SCATTER, true, {out, out_type}, {in, in_type});
};

constexpr auto gatherv = [](auto, MPI_Count out, MPI_Datatype out_type, auto, auto counts, auto,
                            MPI_Datatype in_type, int root, MPI_Comm handle, auto...) {
  return Rooted(handle, root)
      .varied(OTF2_COLLECTIVE_OP_GATHERV, false, counts, in_type, {out, out_type});
};

constexpr auto scatterv = [](auto, auto counts, auto, MPI_Datatype out_type, auto, MPI_Count in,
                             MPI_Datatype in_type, int root, MPI_Comm handle, auto...) {
  return Rooted(handle, root)
      .varied(OTF2_COLLECTIVE_OP_SCATTERV, true, counts, out_type, {in, in_type});
};

template <OTF2_CollectiveOp Op>
constexpr auto with_blocks =
    [](auto, MPI_Count out, MPI_Datatype out_type, auto, MPI_Count in, MPI_Datatype in_type,
       MPI_Comm handle, auto...) { return to_all(Op, handle, {out, out_type}, {in, in_type}); };

template <OTF2_CollectiveOp Op>
constexpr auto reduces = [](auto, auto, MPI_Count count, MPI_Datatype type, auto, MPI_Comm handle,
                            auto...) { return to_all(Op, handle, {count, type}, {count, type}); };

/// A rank's block counts for the ranks after it, and in an inclusive scan for itself.
template <OTF2_CollectiveOp Op>
constexpr auto scans =
    [](auto, auto, MPI_Count count, MPI_Datatype type, auto, MPI_Comm handle, auto...) {
      const Communicator& own = on(handle);
      const int itself = Op == OTF2_COLLECTIVE_OP_SCAN ? 1 : 0;
      const std::uint64_t block = bytes_of(count, type);
      return of(own, {Op, OTF2_COLLECTIVE_ROOT_NONE, times(own.size - own.rank - 1 + itself, block),
                      times(own.rank + itself, block)});
    };

constexpr auto allgatherv = [](auto, MPI_Count out, MPI_Datatype out_type, auto, auto counts, auto,
                               MPI_Datatype in_type, MPI_Comm handle, auto...) {
  const Communicator& own = on(handle);
  const Sizes all = sizes_of(own.peers, counts, in_type);
  const std::uint64_t block =
      own.has_two_groups ? bytes_of(out, out_type) : all[static_cast<std::size_t>(own.rank)];
  return of(own, {OTF2_COLLECTIVE_OP_ALLGATHERV,
                  OTF2_COLLECTIVE_ROOT_NONE,
                  times(own.peers, block),
                  sum_of(all),
                  {block},
                  all});
};

template <OTF2_CollectiveOp Op>
constexpr auto with_varied_blocks = [](const void* data, auto out_counts, auto, auto out_types,
                                       auto, auto in_counts, auto, auto in_types, MPI_Comm handle,
                                       auto...) {
  const Communicator& own = on(handle);
  const Sizes in = sizes_of(own.peers, in_counts, in_types);
  const Sizes out = data == MPI_IN_PLACE ? in : sizes_of(own.peers, out_counts, out_types);
  return of(own, {Op, OTF2_COLLECTIVE_ROOT_NONE, sum_of(out), sum_of(in), out, in});
};

constexpr auto reduce_scatter = [](auto, auto, auto counts, MPI_Datatype type, auto,
                                   MPI_Comm handle, auto...) {
  const Communicator& own = on(handle);
  const Sizes all = sizes_of(own.size, counts, type);
  const std::uint64_t block = all[static_cast<std::size_t>(own.rank)];
  return of(own, {OTF2_COLLECTIVE_OP_REDUCE_SCATTER,
                  OTF2_COLLECTIVE_ROOT_NONE,
                  sum_of(all),
                  times(own.peers, block),
                  all,
                  {block}});
};

}  // namespace

WIRELAP_FLAVOURS(WIRELAP_INTERCEPT, Barrier, Ibarrier, 1, BARRIER, barrier)
WIRELAP_COLLECTIVE(Bcast, Ibcast, 5, COLL_ONE2ALL, bcast)
WIRELAP_COLLECTIVE(Scatter, Iscatter, 8, COLL_ONE2ALL, scatter)
WIRELAP_COLLECTIVE(Scatterv, Iscatterv, 9, COLL_ONE2ALL, scatterv)
WIRELAP_COLLECTIVE(Reduce, Ireduce, 7, COLL_ALL2ONE, reduce)
WIRELAP_COLLECTIVE(Gather, Igather, 8, COLL_ALL2ONE, gather)
WIRELAP_COLLECTIVE(Gatherv, Igatherv, 9, COLL_ALL2ONE, gatherv)
WIRELAP_COLLECTIVE(Allgather, Iallgather, 7, COLL_ALL2ALL,
                   with_blocks<OTF2_COLLECTIVE_OP_ALLGATHER>)
WIRELAP_COLLECTIVE(Allgatherv, Iallgatherv, 8, COLL_ALL2ALL, allgatherv)
WIRELAP_COLLECTIVE(Alltoall, Ialltoall, 7, COLL_ALL2ALL, with_blocks<OTF2_COLLECTIVE_OP_ALLTOALL>)
WIRELAP_COLLECTIVE(Alltoallv, Ialltoallv, 9, COLL_ALL2ALL,
                   with_varied_blocks<OTF2_COLLECTIVE_OP_ALLTOALLV>)
WIRELAP_COLLECTIVE(Alltoallw, Ialltoallw, 9, COLL_ALL2ALL,
                   with_varied_blocks<OTF2_COLLECTIVE_OP_ALLTOALLW>)
WIRELAP_COLLECTIVE(Allreduce, Iallreduce, 6, COLL_ALL2ALL, reduces<OTF2_COLLECTIVE_OP_ALLREDUCE>)
WIRELAP_COLLECTIVE(Reduce_scatter, Ireduce_scatter, 6, COLL_ALL2ALL, reduce_scatter)
WIRELAP_COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, 6, COLL_ALL2ALL,
                   reduces<OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK>)
WIRELAP_COLLECTIVE(Scan, Iscan, 6, COLL_OTHER, scans<OTF2_COLLECTIVE_OP_SCAN>)
WIRELAP_COLLECTIVE(Exscan, Iexscan, 6, COLL_OTHER, scans<OTF2_COLLECTIVE_OP_EXSCAN>)

}  // namespace wirelap::record
