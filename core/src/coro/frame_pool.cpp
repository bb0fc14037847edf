#include <array>
#include <new>
#include <wirelap/coro/task.hpp>

namespace wirelap::detail {
namespace {

constexpr std::size_t granule = 128;
constexpr std::size_t size_classes = 128;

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
  if (size_class < size_classes && pool.lists[size_class] != nullptr) {
    FreeFrame*& list = pool.lists[size_class];
    return std::exchange(list, list->next);
  }
  return ::operator new(size_class * granule);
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
