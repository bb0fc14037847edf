#include <algorithm>
#include <wirelap/portable/scratch.hpp>

namespace wirelap::detail {

std::unique_ptr<Memory> ScratchPool::take(std::size_t bytes, MemoryKind kind) {
  const auto is_of_kind = [&](const auto& memory) { return kind_of(memory->buffer()) == kind; };
  const auto fitting = std::find_if(free_.rbegin(), free_.rend(), [&](const auto& memory) {
    return memory->buffer().size >= bytes && is_of_kind(memory);
  });
  if (fitting == free_.rend()) {
    // Drop a buffer that is too small, so the pool holds no more than were ever in use at once.
    if (const auto small = std::ranges::find_if(free_, is_of_kind); small != free_.end())
      free_.erase(small);
    free_.reserve(++allocations_);
    return allocate_(bytes, kind);
  }
  std::swap(*fitting, free_.back());
  std::unique_ptr<Memory> taken = std::move(free_.back());
  free_.pop_back();
  return taken;
}

}  // namespace wirelap::detail
