#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <exception>
#include <wirelap/error.hpp>
#include <wirelap/mpi/handles.hpp>
#include <wirelap/transport/pages.hpp>

namespace wirelap::mpi::detail {
namespace {

const char* remedy_for(int code) {
  int kind = MPI_ERR_UNKNOWN;
  MPI_Error_class(code, &kind);
  if (kind == MPI_ERR_WIN) {
    return "no one-sided component serves these ranks; with Open MPI 4 over TCP, pass "
           "`--mca osc pt2pt` to mpirun, or leave put and get out of --op";
  }
  if (kind == MPI_ERR_NO_MEM || kind == MPI_ERR_RMA_ATTACH) {
    return "use smaller --sizes or --window, and check `ulimit -l` and the room in /dev/shm";
  }
  return "check that a plain MPI program runs on these hosts with the same settings";
}

}  // namespace

void fail(int code, const char* call) {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw Error(fmt::format("{} failed: {}; {}", call, text.data(), remedy_for(code)));
}

void fail_too_large(std::size_t count) {
  throw Error(fmt::format("MPI cannot take {} items in one call; split the transfer", count));
}

Communicator::Communicator(MPI_Comm original) {
  check(MPI_Comm_dup(original, &handle_), "MPI_Comm_dup");
  check(MPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  check(MPI_Comm_rank(handle_, &rank_), "MPI_Comm_rank");
  check(MPI_Comm_size(handle_, &size_), "MPI_Comm_size");
}

void Communicator::free() {
  // Freeing is collective, and the other ranks know nothing of an exception here.
  if (handle_ != MPI_COMM_NULL && std::uncaught_exceptions() == 0) MPI_Comm_free(&handle_);
}

RmaWindow::RmaWindow(MPI_Comm communicator, std::size_t bytes, const bool& abandoned)
    : abandoned_(abandoned) {
  constexpr std::size_t page = 4096;
  std::byte* base = nullptr;
  check(MPI_Win_allocate(static_cast<MPI_Aint>(round_up(bytes, page) + page), 1, MPI_INFO_NULL,
                         communicator, static_cast<void*>(&base), &handle_),
        "MPI_Win_allocate");
  check(MPI_Win_set_errhandler(handle_, MPI_ERRORS_RETURN), "MPI_Win_set_errhandler");
  const auto address = reinterpret_cast<std::uintptr_t>(base);
  const auto padding = static_cast<MPI_Aint>(round_up(address, page) - address);
  buffer_ = {base + padding, round_up(bytes, page)};
  int ranks = 0;
  check(MPI_Comm_size(communicator, &ranks), "MPI_Comm_size");
  paddings_.resize(static_cast<std::size_t>(ranks));
  check(MPI_Allgather(&padding, 1, MPI_AINT, paddings_.data(), 1, MPI_AINT, communicator),
        "MPI_Allgather");
  check(MPI_Win_lock_all(0, handle_), "MPI_Win_lock_all");
}

RmaWindow::~RmaWindow() {
  if (abandoned_ || std::uncaught_exceptions() > 0) return;
  MPI_Win_unlock_all(handle_);
  MPI_Win_free(&handle_);
}

void RmaWindow::synchronize() { check(MPI_Win_sync(handle_), "MPI_Win_sync"); }

}  // namespace wirelap::mpi::detail
