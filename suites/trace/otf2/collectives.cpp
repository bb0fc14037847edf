// OTF2 leaves open what a collective's "sent" and "received" count. Score-P and wirelap count each
// block once for each rank that gets it, and other tools give the size of one block.

#include "trace/otf2/collectives.hpp"

#include <numeric>

namespace wirelap::detail {
namespace {

/// `total` over `blocks`. Under MPI_IN_PLACE, Score-P leaves out `own` of them, which shows only if
/// the full count does not divide the total.
std::uint64_t block_of(std::uint64_t total, std::uint64_t blocks, std::uint64_t own) {
  return total / (total % blocks == 0 || blocks <= own ? blocks : blocks - own);
}

}  // namespace

void describe_collective(const CollectiveEvent& event, TracedOperation& operation) {
  const auto& [op, sent, received, members, is_root, sums_blocks] = event;
  const std::uint64_t others = std::max<std::uint64_t>(1, event.members - 1);
  const auto set = [&](Action::Kind kind, std::uint64_t summed, std::uint64_t plain) {
    operation.kind = kind;
    operation.bytes = event.sums_blocks ? summed : plain;
  };
  // Only wirelap's traces have each member's size.
  const auto set_varied = [&](Action::Kind kind, std::size_t sent_blocks,
                              std::size_t received_blocks) {
    const auto& sizes = sent_blocks >= received_blocks ? operation.bytes_to : operation.bytes_from;
    const bool is_told =
        operation.bytes_to.size() == sent_blocks && operation.bytes_from.size() == received_blocks;
    operation.kind = is_told ? kind : Action::Kind::work;
    operation.bytes = is_told ? std::reduce(sizes.begin(), sizes.end()) / sizes.size()
                              : event.sent / event.members;
  };
  const std::uint64_t to_root = sent > 0 ? sent : received / others;
  const std::uint64_t from_root = received > 0 ? received : sent / others;
  const std::uint64_t to_all = block_of(sent, members, 1);
  using enum Action::Kind;
  switch (op) {
    case OTF2_COLLECTIVE_OP_BARRIER:
    case OTF2_COLLECTIVE_OP_CREATE_HANDLE:
      return set(barrier, 0, 0);
    case OTF2_COLLECTIVE_OP_BCAST:
      return set(bcast, from_root, std::max(sent, received));
    case OTF2_COLLECTIVE_OP_SCATTER:
      return set(scatter, from_root, received);
    case OTF2_COLLECTIVE_OP_REDUCE:
      return set(reduce, to_root, sent);
    case OTF2_COLLECTIVE_OP_GATHER:
      return set(gather, to_root, sent);
    case OTF2_COLLECTIVE_OP_ALLREDUCE:
      return set(allreduce, to_all, sent);
    case OTF2_COLLECTIVE_OP_ALLGATHER:
      return set(allgather, to_all, sent);
    case OTF2_COLLECTIVE_OP_ALLTOALL:
      return set(alltoall, to_all, sent);
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK:
      return set(reduce_scatter, to_all, received);
    case OTF2_COLLECTIVE_OP_SCAN:
      return set(scan, block_of(sent + received, members + 1, 2), sent);
    case OTF2_COLLECTIVE_OP_EXSCAN:
      return set(scan, (sent + received) / others, sent);
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER:
      return set_varied(reduce_scatter, members, 1);
    case OTF2_COLLECTIVE_OP_GATHERV:
      return set_varied(gatherv, 1, is_root ? members : 0);
    case OTF2_COLLECTIVE_OP_SCATTERV:
      return set_varied(scatterv, is_root ? members : 0, 1);
    case OTF2_COLLECTIVE_OP_ALLGATHERV:
      return set_varied(allgatherv, 1, members);
    case OTF2_COLLECTIVE_OP_ALLTOALLV:
    case OTF2_COLLECTIVE_OP_ALLTOALLW:
      return set_varied(alltoallv, members, members);
    default:
      return set(work, 0, 0);
  }
}

}  // namespace wirelap::detail
