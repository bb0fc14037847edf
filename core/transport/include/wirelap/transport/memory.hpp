#pragma once

#include <atomic>
#include <cstddef>
#include <cstring>
#include <span>
#include <wirelap/job/memory_kind.hpp>

namespace wirelap {

/// A view of memory that a transport has registered. Where it lies on a device, the host reads and
/// writes it only through `copy_memory`.
struct Buffer {
  std::byte* data = nullptr;
  std::size_t size = 0;
  void* registration = nullptr;  ///< The transport's own handle for the memory.

  [[nodiscard]] Buffer slice(std::size_t offset, std::size_t bytes) const {
    return {data + offset, bytes, registration};
  }
  [[nodiscard]] Buffer first(std::size_t bytes) const { return slice(0, bytes); }

  /// Block `index`, if the buffer is cut into blocks of `bytes` each.
  [[nodiscard]] Buffer block(int index, std::size_t bytes) const {
    return slice(static_cast<std::size_t>(index) * bytes, bytes);
  }

  template <class Element = std::byte>
  [[nodiscard]] std::span<Element> as() const {
    return {reinterpret_cast<Element*>(data), size / sizeof(Element)};
  }
};

namespace detail {

inline MemoryKind kind_of(Buffer buffer) { return kind_at(buffer.data); }
void copy_by_driver(Buffer to, Buffer from);

[[gnu::always_inline]] inline bool is_on_device(Buffer buffer) {
  return uses_devices.load(std::memory_order_relaxed) && kind_of(buffer) != MemoryKind::host;
}

}  // namespace detail

/// Copies all of `from` to the start of `to`, on the host or a device. The two are identical or do
/// not overlap. A device copy sees all data that has arrived, and is complete when this returns.
[[gnu::always_inline]] inline void copy_memory(Buffer to, Buffer from) {
  if (from.size == 0 || to.data == from.data) return;
  if (detail::is_on_device(to) || detail::is_on_device(from)) [[unlikely]] {
    return detail::copy_by_driver(to, from);
  }
  std::memcpy(to.data, from.data, from.size);
}

/// Owns page-aligned, registered memory. It must not outlive its transport.
class Memory {
 public:
  Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  virtual ~Memory() = default;

  [[nodiscard]] Buffer buffer() const { return buffer_; }

 protected:
  Buffer buffer_;
};

/// Memory that other ranks can read and write. All ranks create and destroy it together.
class Region : public Memory {
 public:
  /// Orders this rank's own loads and stores with remote access. Call it after writing the
  /// memory, and before reading what another rank has put there.
  virtual void synchronize() = 0;
};

/// A place in another rank's part of a region.
struct Remote {
  Region* region = nullptr;
  std::size_t offset = 0;
};

}  // namespace wirelap
