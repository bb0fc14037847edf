#include <algorithm>

#include "exchanges.hpp"
#include "parts/draws.hpp"
#include "parts/participants.hpp"

namespace wirelap::detail::stress_test {
namespace {

/// Drops ranks of the fullest host until it has no more than all other hosts together. Otherwise no
/// ring could keep its ranks apart.
void drop_surplus(std::vector<int>& ranks, const Placement& placement) {
  std::vector<std::ptrdiff_t> on_host(placement.hosts.size());
  for (const int host : placement.host_of) ++on_host[static_cast<std::size_t>(host)];
  const auto fullest = std::ranges::max_element(on_host);
  std::ptrdiff_t surplus = 2 * *fullest - std::ssize(ranks);
  std::erase_if(ranks, [&](int rank) {
    return placement.host_of[static_cast<std::size_t>(rank)] == fullest - on_host.begin() &&
           surplus-- > 0;
  });
}

/// Reorders `ring` so that no neighbours share a host: two that do swap partners with two
/// neighbours that are both on other hosts.
void part_neighbors(std::vector<int>& ring, const Placement& placement, Draws& draws) {
  const std::size_t count = ring.size();
  const auto on_one_host = [&](std::size_t place, std::size_t other) {
    return placement.on_one_host(ring[place % count], ring[other % count]);
  };
  for (std::size_t place = 0; place < count; ++place) {
    if (!on_one_host(place, place + 1)) continue;
    std::size_t other = draws.below(count);
    while (on_one_host(place, other) || on_one_host(place, other + 1)) other = (other + 1) % count;
    // The reversal moves to before `place` only edges that have been checked already.
    const auto [first, last] = std::minmax(place, other);
    std::ranges::reverse(std::span(ring).subspan(first + 1, last - first));
  }
}

}  // namespace

std::vector<int> random_ring(const CaseKey& key, const Placement& placement) {
  std::vector<int> ring = first_ranks(placement.ranks());
  Draws draws(axes::seed.of(key), pattern_number.of(key));
  draws.shuffle(ring);
  const bool has_hosts = placement.hosts.size() > 1;
  if (has_hosts) drop_surplus(ring, placement);
  if (axes::partners.of(key) == axes::Partners::random_pairs) ring.resize(ring.size() / 2 * 2);
  if (has_hosts) part_neighbors(ring, placement, draws);
  return ring;
}

}  // namespace wirelap::detail::stress_test
