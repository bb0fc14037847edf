#include <type_traits>
#include <wirelap/suites/portable/parts.hpp>

#include "elements.hpp"

namespace wirelap::detail {

// MPI libraries pick their sums by the processor too, so a fair comparison needs the same.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__)
[[gnu::target_clones("avx2", "default")]]
#endif
void add(Buffer sum, Buffer a, Buffer b, ElementType type) {
  with_element(type, [&]<class T>(T) __attribute__((always_inline)) {
    // Unsigned, so that whatever a buffer holds, no sum is undefined.
    using Number = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                               std::type_identity<T>>::type;
    const std::span<Number> sums = sum.as<Number>();
    const Number* left = a.as<Number>().data();
    const Number* right = b.as<Number>().data();
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = left[i] + right[i];
  });
}

}  // namespace wirelap::detail
