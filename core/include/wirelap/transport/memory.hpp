#pragma once

#include <cstddef>
#include <span>

namespace wirelap {

/// A view of memory that a transport has registered.
struct Buffer {
  std::byte* data = nullptr;
  std::size_t size = 0;
  void* registration = nullptr;  ///< The transport's own handle for the memory.

  [[nodiscard]] Buffer slice(std::size_t offset, std::size_t bytes) const {
    return {data + offset, bytes, registration};
  }
  [[nodiscard]] Buffer first(std::size_t bytes) const { return slice(0, bytes); }

  /// Block `index` of equal blocks of `bytes`.
  [[nodiscard]] Buffer block(int index, std::size_t bytes) const {
    return slice(static_cast<std::size_t>(index) * bytes, bytes);
  }

  template <class Element = std::byte>
  [[nodiscard]] std::span<Element> as() const {
    return {reinterpret_cast<Element*>(data), size / sizeof(Element)};
  }
};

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
