#include <vector>
#include <wirelap/suites/schedule/work.hpp>

namespace wirelap::detail {

void Work::use_memory() {
  static std::vector<std::uint64_t> array(memory_bytes / sizeof(std::uint64_t), 1);
  memory_ = array;
}

void Work::run(std::size_t steps) {
  if (memory_.empty()) {
    std::uint64_t state = state_;
    for (std::size_t step = 0; step < steps; ++step) {
      state = state * 6364136223846793005U + 1;
      asm volatile("" : "+r"(state));
    }
    state_ = state;
    return;
  }
  constexpr std::size_t words_per_line = 8;
  volatile std::uint64_t* words = memory_.data();
  std::size_t place = place_;
  for (std::size_t step = 0; step < steps; ++step) {
    words[place] = words[place] + 1;
    place = (place + words_per_line) % (memory_bytes / sizeof(std::uint64_t));
  }
  place_ = place;
}

}  // namespace wirelap::detail
