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
  std::uint64_t tag_spaces_in_use;  ///< A bit for each. The first is the job's.
};

/// Who is in a team. The job's own network has no `ranks`.
struct Members {
  /// The team of the ranks of `parent` whose entry has the colour of `own`'s, by their keys.
  static Members split_from(const Members& parent, std::span<const SplitEntry> entries, int own);

  [[nodiscard]] int in_job(int member) const {
    if (ranks.empty()) return member;
    if (static_cast<std::size_t>(member) >= ranks.size())
      fail_not_a_rank(member, static_cast<int>(ranks.size()));
    return ranks[static_cast<std::size_t>(member)];
  }

  /// Gives an operation the job's number for its peer, and a tag in the team's own space.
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

  std::vector<int> ranks{};  ///< In the job, in order.
  int own = 0;               ///< This rank's place among them.
  int tag_space = 0;
  bool is_reordered = false;  ///< Their order is not that of the parent.
};

/// `Op` names a peer that `T` must be given as a rank of the job. A region is always the job's.
template <class T, class Op>
concept NeedsJobRanks =
    OneOf<Op, op::Put, op::Get, op::Flush, op::Atomic, op::Epoch> ||
    (!SplitsNatively<T> &&
     OneOf<Op, op::Send, op::Receive, op::Exchange, op::SyncSend, op::SyncReceive, op::SendTyped,
           op::ReceiveTyped, op::PartitionedSend, op::PartitionedReceive>);

}  // namespace wirelap::detail
