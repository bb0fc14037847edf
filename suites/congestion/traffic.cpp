#include "traffic.hpp"

#include <wirelap/plan/common_axes.hpp>
#include <wirelap/transport/pages.hpp>

#include "facts.hpp"
#include "parts/participants.hpp"

namespace wirelap::detail::congestion_test {
namespace {

std::vector<int> every_other_rank(int first, const Placement& placement) {
  std::vector<int> ranks;
  for (int rank = first; rank < placement.ranks(); rank += 2) ranks.push_back(rank);
  return ranks;
}

/// The first half of the victims play ping-pong with the second. One may be left over.
int partner_of(int rank, int ranks) {
  const int pairs = (ranks + 1) / 2 / 2;
  return rank % 2 == 0 && rank / 2 < 2 * pairs ? (rank + 2 * pairs) % (4 * pairs) : Site::nobody;
}

}  // namespace

Participants timed_victims(VictimOperation operation, const Placement& placement) {
  std::vector<std::vector<int>> groups{every_other_rank(0, placement)};
  if (operation == VictimOperation::ping_pong) {
    const std::vector<int> all = std::exchange(groups, {}).front();
    for (const int rank : all) {
      const int partner = partner_of(rank, placement.ranks());
      if (partner > rank) groups.push_back({rank, partner});
    }
  }
  Participants victims = participants_in(groups, placement);
  if (!spans_hosts(every_other_rank(1, placement), placement)) victims.across_hosts = false;
  return victims;
}

Traffic::Traffic(Backend& backend, const Case& planned, VictimOperation victims_do)
    : load(axes::load.find(planned).value_or(axes::Load::none)),
      operation(victims_do),
      is_victim(backend.job().rank() % 2 == 0),
      partner(partner_of(backend.job().rank(), planned.key.ranks)),
      backend_(backend),
      rank_(backend.job().rank()),
      ranks_(planned.key.ranks),
      load_bytes_(axes::load_size.of(planned)),
      checks_all_(axes::verify_all.of(planned)) {}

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
  const bool across = timed_victims(operation, placement).across_hosts;
  CaseTraits traits{.repeats_data = true};
  facts::across_hosts.set(traits.resolved, across);
  facts::victims.set(traits.resolved, "even ranks");
  if (operation == VictimOperation::allreduce)
    facts::algorithm.set(traits.resolved, axes::Algorithm::portable);
  if (!across && placement.hosts.size() > 1) {
    traits.warnings.emplace_back(
        "a pair of victims, or all even or all odd ranks, share one host, so their traffic misses "
        "the fabric; place ranks in equal blocks, as with --map-by ppr:2:node");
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
  fault_of_burst_.reset();
  payload_.write(out, rank_ / 2);
  payload_.spoil([&](Expectation& expected) { expect(expected); });
}

std::optional<std::string> Traffic::check() const {
  if (fault_of_burst_) return fault_of_burst_;
  return payload_.fault([&](Expectation& expected) { expect(expected); });
}

void Traffic::before_next_burst() {
  if (!checks_all_) return;
  fault_of_burst_ = check();
  payload_.spoil([&](Expectation& expected) { expect(expected); });
}

}  // namespace wirelap::detail::congestion_test
