#pragma once

// How a team's operations reach a transport that knows only the job's ranks.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>
#include <wirelap/coro/argument_check.hpp>
#include <wirelap/transport/concepts.hpp>
#include <wirelap/transport/datatype.hpp>

namespace wirelap::detail {

inline constexpr int most_tag_spaces = 64;

/// What each rank tells the others when a network is split.
struct SplitEntry {
  std::int32_t colour;
  std::int32_t key;
  std::uint64_t tag_spaces_in_use;  ///< A bit for each tag space. Bit 0 is the job's.
};

/// The ranks of a team. For the job's own network, `ranks` is empty.
struct Members {
  /// The team of `parent`'s ranks that have the same colour as rank `own`, ordered by their keys.
  static Members split_from(const Members& parent, std::span<const SplitEntry> entries, int own);

  [[nodiscard]] int in_job(int member) const {
    if (ranks.empty()) return member;
    if (static_cast<std::size_t>(member) >= ranks.size())
      fail_not_a_rank(member, static_cast<int>(ranks.size()));
    return ranks[static_cast<std::size_t>(member)];
  }

  /// Rewrites `op`'s peer as a rank of the job, and moves its tag into the team's tag space.
  template <class Op>
  void translate(Op& op) const {
    if constexpr (requires { op.send; }) {
      translate(op.send);
      translate(op.receive);
    } else if constexpr (requires { op.message; }) {
      translate(op.message);
    } else if constexpr (requires { op.peer; }) {
      op.peer = in_job(op.peer);
      if constexpr (requires { op.access; })
        std::visit([this](auto& access) { this->translate(access); }, op.access);
      if constexpr (requires { op.tag; }) op.tag += tag_space * (max_tag + 1);
    }
  }

  std::vector<int> ranks{};  ///< Each member's rank in the job.
  int own = 0;               ///< This rank's index in `ranks`.
  int tag_space = 0;
  bool is_reordered = false;  ///< The members are in another order than in the parent.
};

/// `T` needs the peer of `Op` as a rank of the job. RMA always does: a region spans the whole job.
template <class T, class Op>
concept NeedsJobRanks =
    OneOf<Op, op::Put, op::Get, op::Flush, op::Atomic, op::Epoch> ||
    (!SplitsNatively<T> &&
     OneOf<Op, op::Send, op::Receive, op::Exchange, op::SyncSend, op::SyncReceive, op::SendTyped,
           op::ReceiveTyped, op::PartitionedSend, op::PartitionedReceive>);

}  // namespace wirelap::detail
