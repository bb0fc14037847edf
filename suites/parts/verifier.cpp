#include <fmt/format.h>

#include <algorithm>
#include <wirelap/suites/parts/verifier.hpp>

namespace wirelap::detail {

Verifier::Verifier(Job& job, const Roles& roles, Slots& slots, std::optional<ElementType> type,
                   Expect expect)
    : job_(job), roles_(roles), slots_(slots), type_(type), expect_(std::move(expect)) {}

Payload Verifier::payload_of(std::size_t slot) const {
  const Site& site = roles_.site;
  // Each group gets different data, so that data from another group fails the check.
  const std::uint64_t pass = seed_ + (static_cast<std::uint64_t>(roles_.group.value_or(0)) << 32);
  // The 1 keeps a rotating root from always being the rank that holds the minimum.
  const std::uint64_t turn = 1 + (seed_ * slots_.size() + slot) * elements();
  return {pass, slot, site.ranks, type_, site.reduction, turn};
}

std::size_t Verifier::elements() const { return roles_.site.bytes / size_of(roles_.site.type); }

int Verifier::checks_for(int ranks) const {
  const std::size_t each = elements() * slots_.size();
  if (roles_.site.reduction == ReduceOp::sum || each == 0) return 1;
  return static_cast<int>((static_cast<std::size_t>(ranks) + each - 1) / each);
}

// Large slots take long to fill and check, so the loops below report progress to the watchdog.

void Verifier::fill(std::uint64_t seed, std::size_t first, std::size_t count) {
  seed_ = seed;
  first_ = first;
  end_ = first + std::min(count, slots_.size() - first);
  for (std::size_t index = first_; index < end_ && !roles_.idle(); ++index) {
    const Slot& slot = slots_.all()[index];
    payload_of(index).spoil([&](Expectation& expected) { expect_(slot, expected); });
    // Write `out` last, since under `--in-place` it overlaps `in`.
    payload_of(index).write(slot.out, roles_.site.rank);
    job_.pulse().beat();
  }
  slots_.synchronize();
}

void Verifier::fill_unchecked(std::uint64_t seed) {
  seed_ = seed;
  if (!type_) return slots_.synchronize();
  if (slots_.spacing().cold_bytes == 0) return fill(seed);
  for (const Buffer ring : slots_.rings()) {
    payload_of(0).write(ring, roles_.site.rank);
    job_.pulse().beat();
  }
  slots_.synchronize();
}

std::optional<std::string> Verifier::check() {
  slots_.synchronize();
  for (std::size_t index = first_; index < end_ && !roles_.idle(); ++index) {
    const Slot& slot = slots_.all()[index];
    const auto fault =
        payload_of(index).fault([&](Expectation& expected) { expect_(slot, expected); });
    if (fault) {
      return (roles_.group ? fmt::format("in group {}, whose ranks count from 0, ", *roles_.group)
                           : "") +
             (slots_.size() == 1 ? "" : fmt::format("in slot {}, ", index)) + *fault;
    }
    job_.pulse().beat();
  }
  return std::nullopt;
}

}  // namespace wirelap::detail
