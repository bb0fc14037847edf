#include <cstdint>
#include <exception>
#include <wirelap/error.hpp>
#include <wirelap/mpi/one_sided.hpp>
#include <wirelap/transport/pages.hpp>

namespace wirelap::mpi::detail {

RmaWindow::RmaWindow(MPI_Comm communicator, std::size_t bytes, Needs needs, const bool& abandoned,
                     std::unique_ptr<Pages> given)
    : sync_(needs.sync),
      given_(std::move(given)),
      is_attached_(needs.memory == RmaMemory::dynamic),
      abandoned_(abandoned) {
  const std::size_t page = bytes_in(needs.pages);
  const auto size =
      static_cast<MPI_Aint>(given_ ? given_->bytes().size() : round_up(bytes, page) + page);
  void* base = nullptr;
  const auto take_pages = [&] {
    const auto address = reinterpret_cast<std::uintptr_t>(base);
    const std::size_t skipped = needs.starts_with_window ? 0 : round_up(address, page) - address;
    buffer_ = {static_cast<std::byte*>(base) + skipped, round_up(bytes, page)};
    if (needs.pages == PageSize::huge) ask_for_huge_pages(buffer_.as());
  };
  if (needs.memory == RmaMemory::allocate) {
    check(
        MPI_Win_allocate(size, 1, MPI_INFO_NULL, communicator, static_cast<void*>(&base), &handle_),
        "MPI_Win_allocate");
    take_pages();
  } else {
    if (given_) {
      buffer_ = {given_->bytes().data(), given_->bytes().size()};
      base = buffer_.data;
    } else {
      // The standard lets an MPI refuse locks on memory that is not its own.
      check(MPI_Alloc_mem(size, MPI_INFO_NULL, static_cast<void*>(&base)), "MPI_Alloc_mem");
      take_pages();
    }
    base_ = base;
    if (is_attached_) {
      check(MPI_Win_create_dynamic(MPI_INFO_NULL, communicator, &handle_),
            "MPI_Win_create_dynamic");
    } else {
      check(MPI_Win_create(base, size, 1, MPI_INFO_NULL, communicator, &handle_), "MPI_Win_create");
    }
  }
  check(MPI_Win_set_errhandler(handle_, MPI_ERRORS_RETURN), "MPI_Win_set_errhandler");
  MPI_Aint padding = buffer_.data - static_cast<std::byte*>(base);
  if (is_attached_) {
    check(MPI_Win_attach(handle_, base, size), "MPI_Win_attach");
    // A dynamic window starts at address 0.
    check(MPI_Get_address(buffer_.data, &padding), "MPI_Get_address");
  }
  int ranks = 0;
  check(MPI_Comm_size(communicator, &ranks), "MPI_Comm_size");
  check(MPI_Comm_rank(communicator, &rank_), "MPI_Comm_rank");
  paddings_.resize(static_cast<std::size_t>(ranks));
  check(MPI_Allgather(&padding, 1, MPI_AINT, paddings_.data(), 1, MPI_AINT, communicator),
        "MPI_Allgather");
  if (is_flush(sync_)) check(MPI_Win_lock_all(0, handle_), "MPI_Win_lock_all");
  if (sync_ == RmaSync::fence) complete(SyncCall::fence, rank_);
}

RmaWindow::~RmaWindow() {
  if (abandoned_ || std::uncaught_exceptions() > 0) {
    if (given_) given_->leak();
    return;
  }
  if (is_flush(sync_)) MPI_Win_unlock_all(handle_);
  if (sync_ == RmaSync::fence) MPI_Win_fence(MPI_MODE_NOSUCCEED, handle_);
  for (auto& [peer, group] : groups_) MPI_Group_free(&group);
  if (is_attached_) MPI_Win_detach(handle_, base_);
  MPI_Win_free(&handle_);
  if (base_ != nullptr && !given_) MPI_Free_mem(base_);
}

void RmaWindow::synchronize() {
  switch (sync_) {
    case RmaSync::flush:
    case RmaSync::flush_local:
      return check(MPI_Win_sync(handle_), "MPI_Win_sync");
    case RmaSync::lock:
    case RmaSync::lock_exclusive:
    case RmaSync::lock_all:
      check(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank_, 0, handle_), "MPI_Win_lock");
      return complete(SyncCall::unlock, rank_);
    case RmaSync::fence:
      return complete(SyncCall::fence, rank_);
    case RmaSync::pscw:
      return;  // MPI_Win_post and MPI_Win_wait synchronise the memory.
  }
}

SyncCall RmaWindow::open(const op::Epoch& epoch) {
  const bool accesses = epoch.access.index() != 0;
  // The fence that closed the last epoch has opened this one.
  if (sync_ == RmaSync::fence) return SyncCall::fence;
  if (sync_ == RmaSync::lock_all && accesses) {
    check(MPI_Win_lock_all(0, handle_), "MPI_Win_lock_all");
    return SyncCall::unlock_all;
  }
  if ((sync_ == RmaSync::lock || sync_ == RmaSync::lock_exclusive) && accesses) {
    const int kind = sync_ == RmaSync::lock ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE;
    check(MPI_Win_lock(kind, epoch.peer, 0, handle_), "MPI_Win_lock");
    return SyncCall::unlock;
  }
  if (sync_ != RmaSync::pscw || (!accesses && !epoch.exposes)) {
    throw Error("this rank has no part in an epoch of this region");
  }
  if (epoch.exposes) check(MPI_Win_post(group_of(epoch.peer), 0, handle_), "MPI_Win_post");
  if (!accesses) return SyncCall::wait;
  check(MPI_Win_start(group_of(epoch.peer), 0, handle_), "MPI_Win_start");
  return epoch.exposes ? SyncCall::complete_and_wait : SyncCall::complete;
}

void RmaWindow::complete_by_other_call(SyncCall call, int peer) {
  if (call == SyncCall::flush_local)
    check(MPI_Win_flush_local(peer, handle_), "MPI_Win_flush_local");
  if (call == SyncCall::unlock) check(MPI_Win_unlock(peer, handle_), "MPI_Win_unlock");
  if (call == SyncCall::unlock_all) check(MPI_Win_unlock_all(handle_), "MPI_Win_unlock_all");
  if (call == SyncCall::fence) check(MPI_Win_fence(0, handle_), "MPI_Win_fence");
  if (call == SyncCall::complete || call == SyncCall::complete_and_wait)
    check(MPI_Win_complete(handle_), "MPI_Win_complete");
  if (call == SyncCall::wait || call == SyncCall::complete_and_wait)
    check(MPI_Win_wait(handle_), "MPI_Win_wait");
}

MPI_Group RmaWindow::group_of(int peer) {
  const auto [entry, is_new] = groups_.try_emplace(peer, MPI_GROUP_NULL);
  if (is_new) {
    MPI_Group all = MPI_GROUP_NULL;
    check(MPI_Win_get_group(handle_, &all), "MPI_Win_get_group");
    check(MPI_Group_incl(all, 1, &peer, &entry->second), "MPI_Group_incl");
    MPI_Group_free(&all);
  }
  return entry->second;
}

ResolvedAtomic::ResolvedAtomic(const op::Atomic& atomic) : completion{}, op(atomic) {
  using enum op::Atomic::Kind;
  RmaWindow& window = RmaWindow::of(op.target.region);
  // An atomic that fetches needs a flush: its request shows only that the old value has arrived.
  const Completion level = window.reach(op.kind == accumulate ? op.completion : Completion::remote);
  const bool has_request = op.kind == accumulate || op.kind == get_accumulate;
  completion = {&window,          window.get(), op.peer,
                flush_for(level), has_request,  has_request && level == Completion::local};
}

void ResolvedAtomic::start(MPI_Request* request) const {
  const RmaWindow& window = RmaWindow::of(op.target.region);
  MPI_Win win = window.get();
  MPI_Datatype type = datatype_of(op.type);
  const MPI_Aint displacement = window.displacement(op.peer, op.target.offset);
  const int count = count_of(op.operand, op.type);
  const void* operand = op.operand.data;
  const auto add = [&](auto call, auto... last) {
    return call(operand, count, type, op.peer, displacement, count, type, MPI_SUM, win, last...);
  };
  const auto fetch = [&](auto call, auto... last) {
    return call(operand, count, type, op.fetched.data, count, type, op.peer, displacement, count,
                type, MPI_SUM, win, last...);
  };
  switch (op.kind) {
    case op::Atomic::Kind::accumulate:
      if (request != nullptr) return check(add(MPI_Raccumulate, request), "MPI_Raccumulate");
      return check(add(MPI_Accumulate), "MPI_Accumulate");
    case op::Atomic::Kind::get_accumulate:
      if (request != nullptr)
        return check(fetch(MPI_Rget_accumulate, request), "MPI_Rget_accumulate");
      return check(fetch(MPI_Get_accumulate), "MPI_Get_accumulate");
    case op::Atomic::Kind::fetch_add:
      return check(
          MPI_Fetch_and_op(operand, op.fetched.data, type, op.peer, displacement, MPI_SUM, win),
          "MPI_Fetch_and_op");
    case op::Atomic::Kind::compare_swap:
      return check(MPI_Compare_and_swap(operand, op.comparand.data, op.fetched.data, type, op.peer,
                                        displacement, win),
                   "MPI_Compare_and_swap");
  }
}

}  // namespace wirelap::mpi::detail
