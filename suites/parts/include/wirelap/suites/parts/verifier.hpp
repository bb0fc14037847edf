#pragma once

#include <functional>
#include <optional>
#include <string>
#include <wirelap/suites/parts/roles.hpp>
#include <wirelap/suites/parts/slots.hpp>

namespace wirelap::detail {

/// Writes known data to a case's slots, and checks what has arrived in them.
class Verifier {
 public:
  /// Says what a slot must hold after its operation.
  using Expect = std::function<void(const Slot&, Expectation&)>;

  /// With a `type`, the data are numbers that may be summed.
  Verifier(Job& job, const Roles& roles, Slots& slots, std::optional<ElementType> type,
           Expect expect);

  /// Fills the `count` slots from `first` on, or else all. The next `check` looks only at those.
  void fill(std::uint64_t seed, std::size_t first = 0, std::size_t count = SIZE_MAX);
  /// Replaces `fill` where no check follows. Writes only typed data, since arbitrary bits could
  /// slow the arithmetic down.
  void fill_unchecked(std::uint64_t seed);
  /// Describes the first wrong byte on this rank, or returns nothing if all are right.
  std::optional<std::string> check();
  /// Returns how many checks it takes to show that each of `ranks` ranks contributes to a
  /// reduction. A min or max needs several if the slots hold fewer elements than there are ranks.
  [[nodiscard]] int checks_for(int ranks) const;

 private:
  [[nodiscard]] std::size_t elements() const;
  [[nodiscard]] Payload payload_of(std::size_t slot) const;

  Job& job_;
  const Roles& roles_;
  Slots& slots_;
  std::optional<ElementType> type_;
  Expect expect_;
  std::uint64_t seed_ = 0;
  std::size_t first_ = 0;
  std::size_t end_ = 0;
};

}  // namespace wirelap::detail
