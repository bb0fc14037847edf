#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <sstream>
#include <wirelap/error.hpp>
#include <wirelap/text/units.hpp>
#include <wirelap/transport/pages.hpp>

#include "job/device_memory.hpp"

namespace wirelap {

namespace {

/// Returns an empty span if the system refuses.
std::span<std::byte> map_pages(std::size_t bytes, int flags) {
  void* start =
      ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  return start == MAP_FAILED ? std::span<std::byte>()
                             : std::span(static_cast<std::byte*>(start), bytes);
}

/// Whether `address` lies in `range`, which is written as in /proc/self/smaps: "7f00-7f80".
bool holds(const std::string& range, std::uintptr_t address) {
  const std::size_t dash = range.find('-');
  return std::stoull(range, nullptr, 16) <= address &&
         address < std::stoull(range.substr(dash + 1), nullptr, 16);
}

}  // namespace

Pages::Pages(std::size_t bytes, PageSize size, MemoryKind kind) : kind_(kind) {
  const bool huge = size == PageSize::huge && kind == MemoryKind::host;
  const std::size_t page = bytes_in(huge ? PageSize::huge : PageSize::normal);
  const std::size_t whole = round_up(std::max<std::size_t>(bytes, 1), page);
  if (huge)
    bytes_ = mapped_ = map_pages(whole, MAP_HUGETLB | std::countr_zero(page) << MAP_HUGE_SHIFT);
  if (!mapped_.empty()) return;
  // A driver aligns only to 256 bytes, and mmap only to a normal page.
  mapped_ = kind != MemoryKind::host ? allocate_on_device(kind, whole + page)
                                     : map_pages(huge ? whole + page : whole, 0);
  if (mapped_.empty()) {
    throw Error(
        fmt::format("cannot allocate {} of buffers: {}; check `ulimit -v`, or use smaller sizes or "
                    "a smaller window",
                    format_memory(static_cast<double>(whole)), std::strerror(errno)));
  }
  const auto address = reinterpret_cast<std::uintptr_t>(mapped_.data());
  bytes_ = mapped_.subspan(round_up(address, page) - address, whole);
  if (huge) ask_for_huge_pages(bytes_);
}

Pages::~Pages() {
  if (mapped_.empty()) return;
  if (kind_ == MemoryKind::host) {
    ::munmap(mapped_.data(), mapped_.size());
  } else {
    free_on_device(kind_, mapped_.data());
  }
}

std::size_t bytes_in(PageSize size) {
  const auto normal = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  // A huge page spans what one page of page-table entries maps: 2 MiB where pages are 4 KiB.
  return size == PageSize::huge ? normal * (normal / sizeof(void*)) : normal;
}

void ask_for_huge_pages(std::span<std::byte> memory) {
  ::madvise(memory.data(), memory.size(), MADV_HUGEPAGE);
}

double share_in_huge_pages(const std::byte* address) {
  std::ifstream mappings("/proc/self/smaps");
  bool inside = false;
  double resident = 0;
  double huge = 0;
  for (std::string line; std::getline(mappings, line);) {
    std::string key;
    double kibibytes = 0;
    std::istringstream(line) >> key >> kibibytes;
    if (!key.ends_with(':')) inside = holds(key, reinterpret_cast<std::uintptr_t>(address));
    if (!inside) continue;
    const bool reserved = key.ends_with("_Hugetlb:");  // Rss does not count hugetlb pages.
    if (reserved || key == "Rss:") resident += kibibytes;
    if (reserved || key == "AnonHugePages:" || key.ends_with("PmdMapped:")) huge += kibibytes;
  }
  return resident > 0 ? huge / resident : 0;
}

}  // namespace wirelap
