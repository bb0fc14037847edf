#pragma once

// Writes and checks test data. The data depends on its sender, its offset, its slot and `pass`, so
// that a check finds stale, misplaced or missing data.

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
  /// With a type, the data are small whole numbers, so that no sum over the ranks overflows or
  /// rounds. Without one, they are arbitrary bytes.
  std::optional<ElementType> type{};
  /// For min or max, exactly one rank holds the extreme of each element: of element `i`, rank
  /// `(turn + i) % ranks`.
  ReduceOp reduction = ReduceOp::sum;
  std::uint64_t turn = 0;

  /// How often one rank's numbers can be added to another's before `type` overflows or rounds.
  static std::size_t most_additions(ElementType type);

  /// Writes what `rank` sends, from `offset` on.
  void write(Buffer to, int rank, std::size_t offset = 0) const;

  using Expect = std::function<void(Expectation&)>;
  /// Call before the operation. Makes each buffer that `expect` names differ from its expected
  /// contents, so that the check fails if nothing arrives.
  void spoil(const Expect& expect) const;
  /// Call after the operation. Describes the first wrong byte, or returns nothing if all are right.
  [[nodiscard]] std::optional<std::string> fault(const Expect& expect) const;
};

/// Takes statements of what buffers must hold after an operation. `Payload::spoil` prepares the
/// buffers from those statements, and `Payload::fault` checks them.
class Expectation {
 public:
  /// `buffer` holds what `rank` sent, from `offset` on.
  void copy(Buffer buffer, int rank, std::size_t offset = 0);
  /// `buffer` holds the sum, or other reduction, of what ranks `first` to `last` sent from `offset`
  /// on.
  void sum(Buffer buffer, int first, int last, std::size_t offset = 0);
  /// `buffer` holds the numbers of `rank`, plus `times` times those of `adder`.
  void added(Buffer buffer, int rank, int adder, int times);

  /// `buffer` starts with the data of `rank`. Call this last, or another statement overwrites it.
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
