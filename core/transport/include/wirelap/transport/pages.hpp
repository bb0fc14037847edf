#pragma once

#include <cstddef>
#include <span>
#include <wirelap/job/memory_kind.hpp>

namespace wirelap {

/// `normal` is whatever the system gives a program that does not ask.
enum class PageSize : unsigned char { normal, huge };

/// Owns page-aligned memory for a transport to register. There is always at least one page.
class Pages {
 public:
  /// Huge pages come from the system's reserve if that has enough, or else by `ask_for_huge_pages`.
  /// Device memory ignores `size`. Throws `Unsupported` if this rank has no device of that `kind`.
  explicit Pages(std::size_t bytes, PageSize size = PageSize::normal,
                 MemoryKind kind = MemoryKind::host);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }
  [[nodiscard]] MemoryKind kind() const { return kind_; }
  /// Keeps the pages mapped for good, because a library may still write to them.
  void leak() { mapped_ = {}; }

 private:
  std::span<std::byte> mapped_;
  std::span<std::byte> bytes_;
  MemoryKind kind_;
};

/// The bytes in one page.
std::size_t bytes_in(PageSize size);
/// Asks for huge pages for untouched, unregistered memory. The system may give none, or only some.
void ask_for_huge_pages(std::span<std::byte> memory);
/// The share, from 0 to 1, of huge pages in the resident part of the mapping that holds `address`.
double share_in_huge_pages(const std::byte* address);

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace wirelap
