#include <algorithm>
#include <wirelap/suites/axes.hpp>
#include <wirelap/suites/parts/spacing.hpp>
#include <wirelap/transport/pages.hpp>

namespace wirelap::detail {

Spacing Spacing::of(const Case& planned, const Placement& placement) {
  // A cold ring is twice the size of the cache, since few caches evict in strict LRU order.
  const bool cold = axes::cache.of(planned) == axes::Cache::cold;
  return {axes::align.of(planned), cold ? 2 * placement.last_cache : 0};
}

std::size_t Spacing::boundary() const { return std::max<std::size_t>(4096, align); }

// Any `--align` but the default is exact within a page: 8 gives an address that is not a multiple
// of 16, and 1 an odd address.
std::size_t Spacing::skew() const { return align == slot_alignment ? 0 : align % boundary(); }

std::size_t Spacing::stride(std::size_t bytes) const {
  return round_up(bytes + skew(), std::max({slot_alignment, align, 2 * skew()}));
}

std::size_t Spacing::cached(std::size_t bytes) const {
  return round_up(bytes + skew() % slot_alignment, slot_alignment);
}

std::size_t Spacing::places(std::size_t bytes, std::size_t slots) const {
  return bytes == 0 ? slots : std::max(slots, round_up(cold_bytes, cached(bytes)) / cached(bytes));
}

}  // namespace wirelap::detail
