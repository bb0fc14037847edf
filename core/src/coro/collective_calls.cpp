#include <fmt/format.h>

#include <wirelap/coro/collective_calls.hpp>
#include <wirelap/error.hpp>

namespace wirelap::detail {

void fail_buffer_size(const char* call, const char* name, Buffer buffer, std::size_t wanted) {
  throw Error(fmt::format("{}: the buffer `{}` has {} bytes, and must have {}", call, name,
                          buffer.size, wanted));
}

void fail_uneven_buffer(const char* call, Buffer buffer, std::size_t multiple) {
  throw Error(fmt::format("{}: a buffer has {} bytes, and must have a multiple of {}", call,
                          buffer.size, multiple));
}

void fail_not_a_rank(int rank, int ranks) {
  throw Error(fmt::format("there is no rank {} among the {} of this network", rank, ranks));
}

}  // namespace wirelap::detail
