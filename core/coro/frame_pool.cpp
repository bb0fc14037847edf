#include <array>
#include <new>
#include <wirelap/coro/task.hpp>

namespace wirelap::detail {
namespace {

constexpr std::size_t granule = 128;
constexpr std::size_t size_classes = 128;
/// Frames are allocated in bulk: a timed batch may have more tasks alive at once than its warm-up
/// had, and must not allocate.
constexpr std::size_t frames_at_a_time = 256;

struct FreeFrame {
  FreeFrame* next;
};

struct Pool {
  Pool() = default;
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    for (FreeFrame*& list : lists) {
      while (list != nullptr) ::operator delete(std::exchange(list, list->next));
    }
  }
  std::array<FreeFrame*, size_classes> lists{};
};

thread_local Pool pool;

std::size_t class_of(std::size_t bytes) { return (bytes + granule - 1) / granule; }

}  // namespace

void* allocate_frame(std::size_t bytes) {
  const std::size_t size_class = class_of(bytes);
  if (size_class >= size_classes) return ::operator new(bytes);
  FreeFrame*& list = pool.lists[size_class];
  if (list == nullptr) [[unlikely]] {
    for (std::size_t made = 0; made < frames_at_a_time; ++made)
      list = new (::operator new(size_class * granule)) FreeFrame{list};
  }
  return std::exchange(list, list->next);
}

void free_frame(void* frame, std::size_t bytes) noexcept {
  const std::size_t size_class = class_of(bytes);
  if (size_class >= size_classes) {
    ::operator delete(frame);
    return;
  }
  pool.lists[size_class] = new (frame) FreeFrame{pool.lists[size_class]};
}

}  // namespace wirelap::detail
