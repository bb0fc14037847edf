#pragma once

#include <string_view>

namespace wirelap {

enum class Mode : unsigned char { blocking, nonblocking };

/// How nonblocking mode waits: in the progress loop, or in the library (`MPI_Wait`).
enum class Wait : unsigned char { poll, native };

constexpr std::string_view name_of(Mode mode) {
  return mode == Mode::blocking ? "blocking" : "nonblocking";
}

}  // namespace wirelap
