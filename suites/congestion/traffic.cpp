#include "traffic.hpp"

#include <array>
#include <set>
#include <wirelap/transport/pages.hpp>

#include "facts.hpp"

namespace wirelap::detail::congestion_test {

Traffic::Traffic(Backend& backend, const Case& planned, VictimOperation victims_do)
    : load(axes::load.find(planned).value_or(axes::Load::none)),
      operation(victims_do),
      is_victim(backend.job().rank() % 2 == 0),
      backend_(backend),
      rank_(backend.job().rank()),
      ranks_(planned.key.ranks),
      load_bytes_(axes::load_size.of(planned)) {
  const int pairs = (ranks_ + 1) / 2 / 2;
  if (is_victim && rank_ / 2 < 2 * pairs) partner = (rank_ + 2 * pairs) % (4 * pairs);
}

void Traffic::allocate() {
  const std::size_t block = is_victim ? victim_bytes : load_bytes_;
  const std::size_t inboxes = is_victim ? 1 : static_cast<std::size_t>(burst * (ranks_ / 2));
  const std::size_t start = round_up(block, 64) + 64;
  memory_ = backend_.workspace(start + inboxes * block);
  scratch = memory_->buffer().first(victim_bytes);
  out = memory_->buffer().slice(64, block);
  in = memory_->buffer().slice(start, inboxes * block);
}

CaseTraits Traffic::traits() const {
  const Placement& placement = backend_.job().placement();
  std::array<std::set<int>, 2> hosts;
  for (std::size_t rank = 0; rank < placement.host_of.size(); ++rank)
    hosts[rank % 2].insert(placement.host_of[rank]);
  const bool across = hosts[0].size() > 1 && hosts[1].size() > 1;
  CaseTraits traits;
  facts::across_hosts.set(traits.resolved, across);
  facts::victims.set(traits.resolved, "even ranks");
  if (operation == VictimOperation::allreduce)
    facts::algorithm.set(traits.resolved, axes::Algorithm::portable);
  if (!across && placement.hosts.size() > 1) {
    traits.warnings.emplace_back(
        "the even or the odd ranks all share one host, so their traffic misses the "
        "fabric; place ranks in blocks, as with --map-by ppr:2:node");
  }
  return traits;
}

void Traffic::expect(Expectation& expected) const {
  if (is_victim) {
    if (operation == VictimOperation::allreduce) return expected.sum(in, 0, (ranks_ - 1) / 2);
    if (partner != Site::nobody) expected.copy(in, partner / 2);
    return;
  }
  for (int from = 0; load != axes::Load::none && from < ranks_ / 2; ++from) {
    for (int message = 0; message < burst && floods(from, rank_ / 2); ++message)
      expected.copy(inbox(from, message), from);
  }
}

void Traffic::fill(std::uint64_t seed) {
  payload_ = {seed, is_victim ? 0U : 1U, ranks_,
              is_victim ? std::optional(ElementType::float64) : std::nullopt};
  payload_.write(out, rank_ / 2);
  payload_.spoil([&](Expectation& expected) { expect(expected); });
}

std::optional<std::string> Traffic::check() const {
  return payload_.fault([&](Expectation& expected) { expect(expected); });
}

}  // namespace wirelap::detail::congestion_test
