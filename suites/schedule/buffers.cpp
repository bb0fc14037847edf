#include "schedule/buffers.hpp"

#include <bit>

#include "transport/staging.hpp"

namespace wirelap::detail {
namespace {

std::size_t capacity_for(std::size_t bytes) {
  return std::bit_ceil(std::max<std::size_t>(bytes, 64));
}

std::size_t bytes_in_all(const std::vector<int>& sizes, const std::vector<int>& offsets) {
  return sizes.empty() ? 0 : static_cast<std::size_t>(offsets.back() + sizes.back());
}

}  // namespace

Sides::Sides(const Action& action, const Schedule& schedule) {
  if (action.is_collective()) team = schedule.teams[action.tag];
  const bool is_root = team.rank == action.peer;
  const auto set = [this](Blocks sent, Blocks received) {
    out = sent;
    in = received;
  };
  using enum Action::Kind;
  switch (action.kind) {
    case send:
    case sync_send:
      set(one, none);
      break;
    case receive:
    case sync_receive:
      set(none, one);
      break;
    case bcast:
      is_root ? set(one, none) : set(none, one);
      break;
    case reduce:
      set(one, is_root ? one : none);
      break;
    case allreduce:
    case scan:
      set(one, one);
      break;
    case gather:
    case gatherv:
      set(one, is_root ? each : none);
      break;
    case scatter:
    case scatterv:
      set(is_root ? each : none, one);
      break;
    case allgather:
    case allgatherv:
      set(one, each);
      break;
    case alltoall:
    case alltoallv:
      set(each, each);
      break;
    case reduce_scatter:
      set(each, one);
      break;
    default:
      break;
  }
}

Transfer Buffers::take(const Action& action) {
  const MemoryKind kind = kind_for(action);
  if (action.is_varied()) {
    const Varied& own = schedule_.varied[action.bytes];
    return {&action,
            take(bytes_in_all(own.out_sizes, own.out_offsets), kind),
            take(bytes_in_all(own.in_sizes, own.in_offsets), kind),
            {own.out_sizes, own.out_offsets},
            {own.in_sizes, own.in_offsets}};
  }
  const Sides sides(action, schedule_);
  const auto buffer_for = [&](Sides::Blocks blocks) {
    if (blocks == Sides::none) return Buffer{};
    return take(
        action.bytes * static_cast<std::size_t>(blocks == Sides::each ? sides.team.size : 1), kind);
  };
  return {&action, buffer_for(sides.out), buffer_for(sides.in)};
}

void Buffers::give_back(const Transfer& transfer) {
  for (const Buffer& buffer : {transfer.in, transfer.out}) {
    if (buffer.data != nullptr)
      free_list(buffer.size, kind_for(*transfer.action)).push_back(buffer);
  }
}

std::vector<Buffer>& Buffers::free_list(std::size_t bytes, MemoryKind kind) {
  const auto power = static_cast<std::size_t>(std::countr_zero(capacity_for(bytes)));
  return free_[kind == MemoryKind::host ? 0 : 1][power];
}

Buffer Buffers::take(std::size_t bytes, MemoryKind kind) {
  std::vector<Buffer>& free = free_list(bytes, kind);
  if (free.empty()) {
    constexpr std::size_t least_allocation = 64 << 10;
    const std::size_t each = capacity_for(bytes);
    const std::size_t all = std::max(each, least_allocation);
    const Buffer added = memory_.emplace_back(backend_.allocate_in(kind, all))->buffer();
    fill_memory(added, std::byte{0x3f});  // Pages that were never written all map to one.
    backend_.note_numa_nodes(added);
    backend_.job().pulse().beat();
    for (std::size_t end = all; end > 0; end -= each) free.push_back(added.slice(end - each, each));
  }
  const Buffer buffer = free.back().first(bytes);
  free.pop_back();
  return buffer;
}

}  // namespace wirelap::detail
