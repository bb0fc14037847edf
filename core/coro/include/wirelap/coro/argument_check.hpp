#pragma once

#include <cstddef>
#include <functional>
#include <wirelap/transport/collectives.hpp>

namespace wirelap::detail {

[[noreturn]] void fail_not_a_rank(int rank, int ranks);

// NOLINTBEGIN(modernize-use-nodiscard): what they return is only for chaining.

/// Checks a collective's arguments. A check that fails throws `Error`.
struct ArgumentCheck {
  bool is_root(int root) const {
    if (root < 0 || root >= ranks) fail_not_a_rank(root, ranks);
    return root == rank;
  }

  ArgumentCheck size(const char* name, Buffer buffer, std::size_t wanted) const {
    if (buffer.size != wanted) fail_size(call, name, buffer.size, wanted);
    return *this;
  }
  ArgumentCheck elements(Buffer buffer, ElementType type) const {
    if ((buffer.size & (size_of(type) - 1)) != 0) fail_multiple(call, buffer.size, size_of(type));
    return *this;
  }
  ArgumentCheck divides_among_ranks(Buffer buffer) const {
    const auto count = static_cast<std::size_t>(ranks);
    if (buffer.size % count != 0) fail_multiple(call, buffer.size, count);
    return *this;
  }
  void apart(Buffer a, Buffer b) const {
    const std::less<> before;
    if (before(a.data, b.data + b.size) && before(b.data, a.data + a.size) && a.size > 0 &&
        b.size > 0)
      fail_overlap(call);
  }
  ArgumentCheck within(Buffer whole, Blocks blocks) const;

  void reduction(Buffer out, Buffer in, ElementType type) const {
    elements(out, type).size("in", in, out.size);
    if (out.data != in.data) apart(out, in);
  }
  void equal_blocks(const char* name, Buffer whole, Buffer block) const {
    size(name, whole, static_cast<std::size_t>(ranks) * block.size).apart(whole, block);
  }
  void given_blocks(Buffer whole, Blocks blocks, const char* name, Buffer own) const;

  const char* call;
  int rank;
  int ranks;

 private:
  [[noreturn]] static void fail_size(const char* call, const char* name, std::size_t bytes,
                                     std::size_t wanted);
  [[noreturn]] static void fail_multiple(const char* call, std::size_t bytes, std::size_t multiple);
  [[noreturn]] static void fail_overlap(const char* call);
};

// NOLINTEND(modernize-use-nodiscard)

}  // namespace wirelap::detail
