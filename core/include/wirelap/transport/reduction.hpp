#pragma once

namespace wirelap {

/// How the ranks' numbers are combined, element by element.
enum class Reduction : unsigned char { sum, min, max };

}  // namespace wirelap
