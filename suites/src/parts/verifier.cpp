#include <fmt/format.h>

#include <wirelap/suites/parts/verifier.hpp>

namespace wirelap::detail {

Verifier::Verifier(Job& job, const Roles& roles, Slots& slots, std::optional<ElementType> type,
                   Expect expect)
    : job_(job), roles_(roles), slots_(slots), type_(type), expect_(std::move(expect)) {}

Payload Verifier::payload_of(std::size_t slot) const { return {seed_, slot, job_.size(), type_}; }

// Large slots take long, so each one counts as progress.

void Verifier::fill(std::uint64_t seed) {
  seed_ = seed;
  for (std::size_t index = 0; index < slots_.size() && !roles_.idle(); ++index) {
    const Slot& slot = slots_.all()[index];
    payload_of(index).write(slot.out, job_.rank());
    payload_of(index).spoil([&](Expectation& expected) { expect_(slot, expected); });
    job_.pulse().beat();
  }
  slots_.synchronize();
}

void Verifier::fill_unchecked(std::uint64_t seed) {
  seed_ = seed;
  if (!type_) return slots_.synchronize();
  if (slots_.spacing().cold_bytes == 0) return fill(seed);
  for (const Buffer ring : slots_.rings()) {
    payload_of(0).write(ring, job_.rank());
    job_.pulse().beat();
  }
  slots_.synchronize();
}

std::optional<std::string> Verifier::check() {
  slots_.synchronize();
  for (std::size_t index = 0; index < slots_.size() && !roles_.idle(); ++index) {
    const Slot& slot = slots_.all()[index];
    const auto fault =
        payload_of(index).fault([&](Expectation& expected) { expect_(slot, expected); });
    if (fault) return slots_.size() == 1 ? *fault : fmt::format("in slot {}, {}", index, *fault);
    job_.pulse().beat();
  }
  return std::nullopt;
}

}  // namespace wirelap::detail
