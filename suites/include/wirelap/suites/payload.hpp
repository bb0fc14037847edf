#pragma once

// Data that depends on its sender, its offset, its slot and the pass, so that stale, misplaced or
// missing data shows.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <wirelap/transport/primitives.hpp>

namespace wirelap {

struct Payload {
  std::uint64_t pass = 0;
  std::size_t slot = 0;
  int ranks = 1;
  /// Numbers are small and whole, so that no sum over the ranks overflows or rounds.
  std::optional<ElementType> type{};

  /// Writes what `rank` sends, from `offset` on.
  void write(Buffer to, int rank, std::size_t offset = 0) const;
};

/// Says what a buffer must hold after an operation. It is told twice: before the operation, when
/// it spoils the buffer, and afterwards, when it compares.
class Expectation {
 public:
  enum class Use : unsigned char { spoil, compare };

  Expectation(const Payload& payload, Use use) : payload_(payload), use_(use) {}

  /// `buffer` holds what `rank` sent, from `offset` on.
  void copy(Buffer buffer, int rank, std::size_t offset = 0);
  /// `buffer` holds the sum of what ranks `first` to `last` sent, from `offset` on.
  void sum(Buffer buffer, int first, int last, std::size_t offset = 0);

  /// The operation leaves `buffer`, which lies at `offset` of a larger one, as it was.
  void untouched(Buffer buffer, std::size_t offset);

  /// The first difference.
  [[nodiscard]] const std::optional<std::string>& fault() const { return fault_; }

 private:
  Payload payload_;
  Use use_;
  std::optional<std::string> fault_;
};

}  // namespace wirelap
