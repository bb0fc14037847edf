#include "window_room.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <wirelap/error.hpp>
#include <wirelap/job/together.hpp>
#include <wirelap/text/units.hpp>

namespace wirelap::mpi {

std::size_t bytes_to_map(Job& job, std::size_t bytes, RmaMemory memory) {
  if (memory != RmaMemory::allocate) return bytes;
  const Placement& placement = job.placement();
  std::vector<double> by_host(placement.hosts.size());
  double& here =
      by_host[static_cast<std::size_t>(placement.host_of[static_cast<std::size_t>(job.rank())])];
  here = static_cast<double>(bytes);
  job.reduce(by_host, Reduction::sum);
  return static_cast<std::size_t>(here);
}

void require_within_ulimits(Job& job, std::size_t bytes, RmaMemory memory) {
  constexpr std::size_t librarys_own = std::size_t{16} << 20;
  const auto refusal = [&](const char* limit) {
    return Error(
        fmt::format("cannot map a window of {} of memory; raise `ulimit {}`, or use smaller "
                    "--sizes or --window",
                    format_memory(static_cast<double>(bytes)), limit));
  };
  together(job, [&] {
    const std::size_t size = bytes + librarys_own;
    const std::vector<int>& hosts = job.placement().host_of;
    const bool in_file = memory == RmaMemory::allocate &&
                         std::ranges::count(hosts, hosts[static_cast<std::size_t>(job.rank())]) > 1;
    if (rlimit file{}; in_file && ::getrlimit(RLIMIT_FSIZE, &file) == 0 && bytes >= file.rlim_cur)
      throw refusal("-f");
    void* trial = ::mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (trial == MAP_FAILED) throw refusal("-v");
    ::munmap(trial, size);
  });
}

void require_shared_memory(std::size_t bytes) {
  std::error_code absent;
  const std::uintmax_t room = std::filesystem::space("/dev/shm", absent).available;
  if (absent || bytes <= room) return;
  throw Error(fmt::format(
      "a window of {} does not fit the {} of memory that /dev/shm has free; enlarge it, or use "
      "smaller --sizes or --window, or --rma-memory create",
      format_memory(static_cast<double>(bytes)), format_memory(static_cast<double>(room))));
}

}  // namespace wirelap::mpi
