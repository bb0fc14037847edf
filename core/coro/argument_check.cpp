#include <fmt/format.h>

#include <utility>
#include <wirelap/coro/argument_check.hpp>
#include <wirelap/error.hpp>

namespace wirelap::detail {

void fail_not_a_rank(int rank, int ranks) {
  throw Error(fmt::format("there is no rank {} among the {} of this network", rank, ranks));
}

ArgumentCheck ArgumentCheck::within(Buffer whole, Blocks blocks) const {
  if (std::ssize(blocks.sizes) != ranks || std::ssize(blocks.offsets) != ranks) {
    throw Error(fmt::format("{}: the blocks need one size and one offset for each of {} ranks",
                            call, ranks));
  }
  for (std::size_t index = 0; index < blocks.sizes.size(); ++index) {
    const std::ptrdiff_t bytes = blocks.sizes[index];
    const std::ptrdiff_t offset = blocks.offsets[index];
    if (bytes >= 0 && offset >= 0 && std::cmp_less_equal(offset + bytes, whole.size)) continue;
    throw Error(fmt::format("{}: block {} does not lie within its buffer of {} bytes", call, index,
                            whole.size));
  }
  return *this;
}

void ArgumentCheck::given_blocks(Buffer whole, Blocks blocks, const char* name, Buffer own) const {
  within(whole, blocks);
  size(name, own, static_cast<std::size_t>(blocks.sizes[static_cast<std::size_t>(rank)]))
      .apart(whole, own);
}

void ArgumentCheck::fail_size(const char* call, const char* name, std::size_t bytes,
                              std::size_t wanted) {
  throw Error(
      fmt::format("{}: the buffer `{}` has {} bytes, and must have {}", call, name, bytes, wanted));
}

void ArgumentCheck::fail_multiple(const char* call, std::size_t bytes, std::size_t multiple) {
  throw Error(fmt::format("{}: a buffer has {} bytes, and must have a multiple of {}", call, bytes,
                          multiple));
}

void ArgumentCheck::fail_overlap(const char* call) {
  throw Error(fmt::format("{}: the buffers `out` and `in` overlap", call));
}

}  // namespace wirelap::detail
