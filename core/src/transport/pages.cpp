#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <wirelap/error.hpp>
#include <wirelap/text/units.hpp>
#include <wirelap/transport/pages.hpp>

namespace wirelap {

Pages::Pages(std::size_t bytes) {
  const std::size_t size =
      round_up(std::max<std::size_t>(bytes, 1), static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)));
  void* start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    throw Error(
        fmt::format("cannot allocate {} of buffers: {}; check `ulimit -v`, or use smaller sizes or "
                    "a smaller window",
                    format_memory(static_cast<double>(size)), std::strerror(errno)));
  }
  bytes_ = {static_cast<std::byte*>(start), size};
}

Pages::~Pages() {
  if (!bytes_.empty()) ::munmap(bytes_.data(), bytes_.size());
}

}  // namespace wirelap
