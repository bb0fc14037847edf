#pragma once

#include <cstddef>

namespace wirelap {

/// One of `count` passes, which divide a case's samples among them as evenly as they can.
struct Pass {
  std::size_t index = 0;
  std::size_t count = 1;

  /// Of `total` things numbered from 0, this pass takes those from `begin` to before `end`. The
  /// first pass always gets one.
  [[nodiscard]] std::size_t begin(std::size_t total) const {
    return (total * index + count - 1) / count;
  }
  [[nodiscard]] std::size_t end(std::size_t total) const {
    return Pass{index + 1, count}.begin(total);
  }
  [[nodiscard]] std::size_t share_of(std::size_t total) const { return end(total) - begin(total); }
};

}  // namespace wirelap
