#pragma once

// Registered memory for what a portable collective holds between its steps.

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>
#include <wirelap/error.hpp>
#include <wirelap/transport/memory.hpp>

namespace wirelap::detail {

/// A network keeps the memory that its collectives have used, so only their first calls allocate.
class ScratchPool {
 public:
  using Allocate = std::function<std::unique_ptr<Memory>(std::size_t bytes, MemoryKind)>;
  explicit ScratchPool(Allocate allocate) : allocate_(std::move(allocate)) {}

  std::unique_ptr<Memory> take(std::size_t bytes, MemoryKind kind);
  void give_back(std::unique_ptr<Memory> memory) { free_.push_back(std::move(memory)); }
  [[nodiscard]] std::size_t allocations() const { return allocations_; }

 private:
  Allocate allocate_;
  std::vector<std::unique_ptr<Memory>> free_;
  std::size_t allocations_ = 0;
};

/// `bytes` of scratch for one collective. They come from `given` if that is large enough, and
/// otherwise from the network's pool, in the same kind of memory as `like`.
class Scratch {
 public:
  Scratch(auto& net, Buffer given, std::size_t bytes, Buffer like = {})
      : buffer_(given.first(bytes)) {
    if (given.size >= bytes) return;
    if constexpr (requires { net.scratch_pool(); }) {
      pool_ = &net.scratch_pool();
      taken_ = pool_->take(bytes, kind_of(like));
      buffer_ = taken_->buffer().first(bytes);
    } else {
      throw Error("this collective needs " + std::to_string(bytes) + " bytes of scratch memory");
    }
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (taken_) pool_->give_back(std::move(taken_));
  }

  [[nodiscard]] const Buffer& buffer() const { return buffer_; }

 private:
  Buffer buffer_;
  ScratchPool* pool_ = nullptr;
  std::unique_ptr<Memory> taken_;
};

}  // namespace wirelap::detail
