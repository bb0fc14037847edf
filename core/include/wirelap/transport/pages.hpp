#pragma once

#include <cstddef>
#include <span>

namespace wirelap {

/// Owns page-aligned host memory for a transport to register. There is always at least one page.
class Pages {
 public:
  explicit Pages(std::size_t bytes);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }
  /// Keeps the pages mapped for good, because a library may still write to them.
  void leak() { bytes_ = {}; }

 private:
  std::span<std::byte> bytes_;
};

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace wirelap
