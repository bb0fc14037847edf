#include <algorithm>
#include <type_traits>
#include <vector>
#include <wirelap/portable/parts.hpp>

#include "transport/elements.hpp"
#include "transport/staging.hpp"

namespace wirelap::detail {
namespace {

template <class Number>
[[gnu::always_inline]] inline void combine_as(Buffer result, Buffer a, Buffer b, auto operation) {
  const std::span<Number> results = result.as<Number>();
  const Number* left = a.as<Number>().data();
  const Number* right = b.as<Number>().data();
  for (std::size_t i = 0; i < results.size(); ++i) results[i] = operation(left[i], right[i]);
}

// MPI libraries vectorise reductions for the processor at hand, so a fair comparison must too.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__)
[[gnu::target_clones("avx2", "default")]]
#endif
void combine_on_host(const Buffer& result, const Buffer& a, const Buffer& b, ElementType type,
                     ReduceOp how) {
  with_element(type, [&]<class T>(T) __attribute__((always_inline)) {
    if (how == ReduceOp::min)
      return combine_as<T>(result, a, b, [](T x, T y) { return std::min(x, y); });
    if (how == ReduceOp::max)
      return combine_as<T>(result, a, b, [](T x, T y) { return std::max(x, y); });
    // Integers are added as unsigned, so that an overflow is never undefined.
    using Number = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                               std::type_identity<T>>::type;
    combine_as<Number>(result, a, b, [](Number x, Number y) { return static_cast<Number>(x + y); });
  });
}

std::size_t staged_count = 0;

[[gnu::noinline]] void combine_through_host(const Buffer& result, const Buffer& a, const Buffer& b,
                                            ElementType type, ReduceOp how) {
  ++staged_count;
  thread_local std::vector<std::byte> staged(2 * staged_piece);
  in_staged_pieces(result, [&](Buffer part, std::size_t start) {
    const Buffer left{staged.data(), part.size};
    const Buffer right{staged.data() + staged_piece, part.size};
    copy_memory(left, a.slice(start, part.size));
    copy_memory(right, b.slice(start, part.size));
    combine_on_host(left, left, right, type, how);
    copy_memory(part, left);
    return true;
  });
}

}  // namespace

void combine(const Buffer& result, const Buffer& a, const Buffer& b, ElementType type,
             ReduceOp how) {
  const bool stages = is_on_device(result) || is_on_device(a) || is_on_device(b);
  stages ? combine_through_host(result, a, b, type, how) : combine_on_host(result, a, b, type, how);
}

std::size_t staged_combinations() { return staged_count; }

}  // namespace wirelap::detail
