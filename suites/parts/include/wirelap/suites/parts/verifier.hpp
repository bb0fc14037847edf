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

  void fill(std::uint64_t seed);
  /// In place of `fill` where no check follows: only numbers must be sound, for their speed.
  void fill_unchecked(std::uint64_t seed);
  /// The first difference on this rank.
  std::optional<std::string> check();
  /// How many checks in a row show that each of so many ranks has its part in a reduction.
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
};

}  // namespace wirelap::detail
