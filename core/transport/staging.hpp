#pragma once

// Lets host code read or write a buffer that may lie on a device, by copying it in pieces.

#include <algorithm>
#include <vector>
#include <wirelap/transport/memory.hpp>

namespace wirelap {

/// The bytes that are copied through the host at a time: a multiple of every element's size.
inline constexpr std::size_t staged_piece = std::size_t{1} << 20;

/// Calls `visit(part, start)` for parts of `buffer` in order, until it returns false.
inline void in_staged_pieces(Buffer buffer, auto visit) {
  for (std::size_t start = 0; start < buffer.size; start += staged_piece) {
    if (!visit(buffer.slice(start, std::min(staged_piece, buffer.size - start)), start)) return;
  }
}

/// `write(bytes, start)` fills the host's `bytes` with what `buffer` is to hold from `start` on.
inline void write_by_host(Buffer buffer, auto write) {
  if (!detail::is_on_device(buffer)) return write(buffer.as(), std::size_t{0});
  std::vector<std::byte> staged(std::min(buffer.size, staged_piece));
  in_staged_pieces(buffer, [&](Buffer part, std::size_t start) {
    write(std::span(staged).first(part.size), start);
    copy_memory(part, {staged.data(), part.size});
    return true;
  });
}

/// `read(bytes, start)` sees what `buffer` holds from `start` on, and returns whether to go on.
inline void read_by_host(Buffer buffer, auto read) {
  if (!detail::is_on_device(buffer)) return static_cast<void>(read(buffer.as(), std::size_t{0}));
  std::vector<std::byte> staged(std::min(buffer.size, staged_piece));
  in_staged_pieces(buffer, [&](Buffer part, std::size_t start) {
    copy_memory({staged.data(), part.size}, part);
    return read(std::span(staged).first(part.size), start);
  });
}

inline void fill_memory(Buffer buffer, std::byte value) {
  write_by_host(buffer, [&](std::span<std::byte> bytes, std::size_t /*start*/) {
    std::memset(bytes.data(), static_cast<int>(value), bytes.size());
  });
}

}  // namespace wirelap
