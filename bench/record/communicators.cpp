#include "record/communicators.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace wirelap::record {
namespace {

Communicator shape_of(MPI_Comm handle) {
  Communicator shape;
  int has_two_groups = 0;
  PMPI_Comm_test_inter(handle, &has_two_groups);
  PMPI_Comm_rank(handle, &shape.rank);
  PMPI_Comm_size(handle, &shape.size);
  shape.peers = shape.size;
  shape.has_two_groups = has_two_groups != 0;
  if (shape.has_two_groups) PMPI_Comm_remote_size(handle, &shape.peers);
  return shape;
}

/// The ranks in MPI_COMM_WORLD of the group that `get` gives.
std::vector<int> ranks_in_job(int (*get)(MPI_Comm, MPI_Group*), MPI_Comm handle, int size) {
  MPI_Group group{};
  MPI_Group world{};
  get(handle, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  std::vector<int> own(static_cast<std::size_t>(size));
  std::iota(own.begin(), own.end(), 0);
  std::vector<int> ranks = own;
  PMPI_Group_translate_ranks(group, size, own.data(), world, ranks.data());
  PMPI_Group_free(&group);
  PMPI_Group_free(&world);
  return ranks;
}

}  // namespace

void Communicators::look_up(MPI_Comm handle) {
  forget_freed();
  const auto found = by_handle_.find(handle);
  if (found == by_handle_.end()) unknown_ = shape_of(handle);
  last_ = found == by_handle_.end() ? &unknown_ : &found->second;
  last_handle_ = found == by_handle_.end() ? MPI_COMM_NULL : handle;
}

void Communicators::add(MPI_Comm handle, MPI_Comm like, std::uint32_t parent) {
  forget_freed();
  last_ = nullptr;
  Communicator& added = by_handle_[handle] = shape_of(like);
  Members members{ranks_in_job(PMPI_Comm_group, like, added.size), {}};
  if (added.has_two_groups)
    members.others = ranks_in_job(PMPI_Comm_remote_group, like, added.peers);
  if (std::ranges::count(members.first, MPI_UNDEFINED) +
          std::ranges::count(members.others, MPI_UNDEFINED) >
      0)
    return;
  if (added.has_two_groups && members.others < members.first)
    std::swap(members.first, members.others);
  const std::size_t bytes = sizeof(int) * (members.first.size() + members.others.size());
  const auto [place, is_new] = members_.try_emplace(std::move(members), members_.size());
  bytes_ += sizeof(Made) + (is_new ? bytes : 0);
  added.number = static_cast<std::uint32_t>(made_.size());
  made_.push_back({place->second, parent});
}

void Communicators::forget_soon(MPI_Comm handle) {
  const std::scoped_lock lock(freed_mutex_);
  freed_.insert(handle);
  has_freed_ = true;
}

void Communicators::forget_freed() {
  if (!has_freed_) return;
  const std::scoped_lock lock(freed_mutex_);
  for (MPI_Comm handle : std::exchange(freed_, {})) forget(handle);
  has_freed_ = false;
}

void Communicators::forget(MPI_Comm handle) {
  last_ = nullptr;
  by_handle_.erase(handle);
}

void Communicators::move_to(Part& part) {
  part.members.resize(members_.size());
  for (const auto& [members, number] : members_) part.members[number] = members;
  part.communicators = std::move(made_);
}

}  // namespace wirelap::record
