#pragma once

#include <cstdint>
#include <wirelap/transport/primitives.hpp>

namespace wirelap {

/// Calls `visit` with a zero of the C++ type that `type` names.
template <class Visit>
[[gnu::always_inline]] inline void with_element(ElementType type, Visit visit) {
  switch (type) {
    case ElementType::int32:
      return visit(std::int32_t{});
    case ElementType::int64:
      return visit(std::int64_t{});
    case ElementType::float32:
      return visit(float{});
    case ElementType::float64:
      return visit(double{});
    case ElementType::int8:
      return visit(std::int8_t{});
  }
}

}  // namespace wirelap
