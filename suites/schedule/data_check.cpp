#include "schedule/data_check.hpp"

#include <fmt/format.h>

#include "schedule/buffers.hpp"

namespace wirelap::detail {
namespace {

using Kind = Action::Kind;

bool reduces(Kind kind) {
  return kind == Kind::reduce || kind == Kind::allreduce || kind == Kind::scan ||
         kind == Kind::reduce_scatter;
}

/// The block of `whole` that is for `member`, or from it.
Buffer block_of(const Transfer& transfer, Buffer whole, Blocks blocks, int member) {
  if (transfer.action->is_varied()) return GivenParts{whole, blocks}[member];
  return whole.block(member, transfer.action->bytes);
}

/// Where in its sender's data the block for `member` starts. The member does not know the sizes of
/// the other blocks.
std::size_t offset_for(int member) { return static_cast<std::size_t>(member) << 32; }

}  // namespace

Payload DataCheck::payload_of(const Transfer& transfer) const {
  const Action& action = *transfer.action;
  Payload payload{.pass = seed_, .slot = transfer.serial};
  if (action.is_collective()) payload.ranks = schedule_.teams[action.tag].size;
  if (reduces(action.kind)) payload.type = element_for(action.bytes);
  return payload;
}

void DataCheck::fill(Transfer& transfer) {
  const Action& action = *transfer.action;
  const Sides sides(action, schedule_);
  const bool receives = action.receives();
  const auto channel = [&](int rank, int direction) {
    return std::uint64_t{static_cast<unsigned>(rank)} << 18 | action.tag << 2 |
           static_cast<unsigned>(direction);
  };
  const std::uint64_t team = std::uint64_t{static_cast<unsigned>(sides.team.name)} << 2 | 2U;
  // Both ends count alike, and both know the receiver.
  const std::uint64_t count =
      counts_[action.is_message() ? channel(action.peer, receives ? 1 : 0) : team]++;
  const std::uint64_t name =
      action.is_message() ? channel(receives ? rank_ : action.peer, 0) : team;
  transfer.serial = name * 0x9e3779b97f4a7c15 + count;

  const Payload payload = payload_of(transfer);
  const int sender = action.is_message() ? rank_ : sides.team.rank;
  if (sides.out == Sides::one) payload.write(transfer.out, sender);
  for (int member = 0; sides.out == Sides::each && member < sides.team.size; ++member)
    payload.write(block_of(transfer, transfer.out, transfer.out_blocks, member), sender,
                  offset_for(member));
  payload.spoil([&](Expectation& expected) { expect(transfer, expected); });
}

void DataCheck::expect(const Transfer& transfer, Expectation& expected) const {
  const Action& action = *transfer.action;
  const Sides sides(action, schedule_);
  const Team& team = sides.team;
  const bool has_own_block =
      sides.out == Sides::each || action.kind == Kind::scatter || action.kind == Kind::scatterv;
  const std::size_t offset = has_own_block ? offset_for(team.rank) : 0;
  if (sides.in == Sides::each) {
    for (int member = 0; member < team.size; ++member)
      expected.copy(block_of(transfer, transfer.in, transfer.in_blocks, member), member, offset);
  } else if (sides.in == Sides::one && reduces(action.kind)) {
    expected.sum(transfer.in, 0, action.kind == Kind::scan ? team.rank : team.size - 1, offset);
  } else if (sides.in == Sides::one) {
    expected.copy(transfer.in, action.peer, offset);
  }
}

void DataCheck::check(const Transfer& transfer) {
  if (fault_ || transfer.in.size == 0) return;
  fault_ = payload_of(transfer).fault([&](Expectation& expected) { expect(transfer, expected); });
  if (fault_ && transfer.action->is_collective()) {
    fault_ = fmt::format("in a collective of {} ranks, {}",
                         schedule_.teams[transfer.action->tag].size, *fault_);
  }
}

}  // namespace wirelap::detail
