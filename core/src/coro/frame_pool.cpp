#include <array>
#include <new>
#include <wirelap/coro/task.hpp>

namespace wirelap::detail {
namespace {

constexpr std::size_t granule = 128;
constexpr std::size_t size_classes = 128;
/// How many of a window's tasks are alive at once depends on timing, so a warm-up may not need all
/// the frames that a timed batch does.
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

void* take_frame(std::size_t bytes) {
  const std::size_t size_class = class_of(bytes);
  if (size_class >= size_classes) return ::operator new(bytes);
  FreeFrame*& list = pool.lists[size_class];
  if (list == nullptr) [[unlikely]] {
    for (std::size_t made = 0; made < frames_at_a_time; ++made)
      list = new (::operator new(size_class * granule)) FreeFrame{list};
  }
  return std::exchange(list, list->next);
}

void return_frame(void* frame, std::size_t bytes) noexcept {
  const std::size_t size_class = class_of(bytes);
  if (size_class >= size_classes) {
    ::operator delete(frame);
    return;
  }
  pool.lists[size_class] = new (frame) FreeFrame{pool.lists[size_class]};
}

}  // namespace wirelap::detail
