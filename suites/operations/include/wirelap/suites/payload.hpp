#pragma once

// Data that depends on its sender, its offset, its slot and the pass, so that stale, misplaced or
// missing data shows.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <wirelap/transport/primitives.hpp>

namespace wirelap {

class Expectation;

struct Payload {
  std::uint64_t pass = 0;
  std::size_t slot = 0;
  int ranks = 1;
  /// Numbers are small and whole, so that no sum over the ranks overflows or rounds.
  std::optional<ElementType> type{};
  /// For a minimum or a maximum, one rank alone has each element's. The first element's is rank
  /// `turn % ranks`, and then each rank's in turn.
  ReduceOp reduction = ReduceOp::sum;
  std::uint64_t turn = 0;

  /// Writes what `rank` sends, from `offset` on.
  void write(Buffer to, int rank, std::size_t offset = 0) const;

  using Expect = std::function<void(Expectation&)>;
  /// Before an operation: makes the buffers that `expect` names differ from what it says of them.
  void spoil(const Expect& expect) const;
  /// Afterwards: the first difference.
  [[nodiscard]] std::optional<std::string> fault(const Expect& expect) const;
};

/// Says what buffers must hold after an operation.
class Expectation {
 public:
  /// `buffer` holds what `rank` sent, from `offset` on.
  void copy(Buffer buffer, int rank, std::size_t offset = 0);
  /// `buffer` holds the sum, or other reduction, of what ranks `first` to `last` sent from `offset`
  /// on.
  void sum(Buffer buffer, int first, int last, std::size_t offset = 0);
  /// `buffer` holds the numbers of `rank`, with those of `adder` added `times`.
  void added(Buffer buffer, int rank, int adder, int times);

  /// Before the operation, `buffer` is to hold the data of `rank`. Say this last.
  void starts_as(Buffer buffer, int rank);
  /// The operation leaves `buffer`, which lies at `offset` of a larger one, as it was.
  void untouched(Buffer buffer, std::size_t offset);

 private:
  friend struct Payload;
  Expectation(const Payload& payload, bool before) : payload_(payload), before_(before) {}

  Payload payload_;
  bool before_;
  std::optional<std::string> fault_;
};

}  // namespace wirelap
