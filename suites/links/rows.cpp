// Makes a row for each link of a round or a trial.

#include <algorithm>
#include <wirelap/results/statistics.hpp>

#include "facts.hpp"
#include "test.hpp"

namespace wirelap::detail::links_test {
namespace {

/// Adds to a round's row the facts about its map that the verdict needs.
void describe_map(Row& round, const Placement& placement) {
  CaseKey by_nic = round.key;
  axes::link_map.set(by_nic, LinkMap::nic);
  const std::vector<Rail> rails = rails_of(by_nic, placement);
  if (by_nic == round.key) {
    std::size_t nics = 0;
    for (const Rail& rail : rails) nics += rail.size();
    facts::rails.set(round.resolved, rails.size());
    facts::nics.set(round.resolved, nics);
  } else if (rails.size() > 1) {
    round.warnings.emplace_back("a map of hosts measures one NIC of each; --map nic has them all");
  }
  if (placement.oversubscribed) facts::oversubscribed.set(round.resolved, true);
  facts::alone.set(round.resolved, link_alone.find(round).has_value());
}

/// The samples of the sound link that a trial was measured in turn with. Empty for a round.
std::vector<double> samples_beside(const Row& trial, std::span<const Row> group) {
  for (const Row& other : group) {
    CaseKey key = other.key;
    link_beside.clear(key);
    if (key != other.key && key == trial.key) return other.samples;
  }
  return {};
}

}  // namespace

void split_rounds(std::vector<Row>& rows, const Placement& placement) {
  const std::vector<Row> group = std::exchange(rows, {});
  for (Row round : group) {
    if (round.status != Status::ok) {
      rows.push_back(std::move(round));
      continue;
    }
    if (link_beside.find(round)) continue;
    const std::vector<double> beside = samples_beside(round, group);
    const std::vector<RankMetrics> origins = std::exchange(round.per_rank, {});
    const axes::Pairs pairs = pairs_of(round.key, placement);
    facts::idle_ranks.clear(round.resolved);
    describe_map(round, placement);
    const std::vector<Rail> rails = rails_of(round.key, placement);
    std::vector<std::size_t> rail_by_rank(placement.host_of.size());
    for (std::size_t rail = 0; rail < rails.size(); ++rail) {
      for (const int rank : rails[rail]) rail_by_rank[static_cast<std::size_t>(rank)] = rail;
    }
    // A link's key must not depend on how it was drawn, so `--rounds` and `--seed` become facts.
    if (const std::optional<std::uint64_t> rounds = axes::rounds.find(round)) {
      facts::rounds.set(round.resolved, *rounds);
      facts::seed.set(round.resolved, axes::seed.of(round));
    }
    axes::rounds.clear(round.key);
    axes::seed.clear(round.key);
    link_round.clear(round.key);
    link_direction.clear(round.key);
    link_alone.clear(round.key);
    for (const auto& pair : pairs.list) {
      const RankMetrics& own =
          *std::ranges::lower_bound(origins, pair.origin, {}, &RankMetrics::rank);
      facts::pairs.set(round.resolved, axes::Pairs{{pair}}.stored().text());
      const std::size_t rail = rail_by_rank[static_cast<std::size_t>(pair.origin)];
      facts::ends.set(round.resolved, rails[rail].size());
      if (rails.size() > 1) facts::rail.set(round.resolved, rail);
      Row& link = rows.emplace_back(round);
      axes::link_from.set(link.key, name_of_end(pair.origin, round.key, placement));
      axes::link_to.set(link.key, name_of_end(pair.target, round.key, placement));
      link.metrics = own.metrics;
      link.metrics["rank_mean_time"] = own.metrics.at("time");
      if (!beside.empty()) link.metrics["vs_best"] = ratio_metric(own.samples, beside);
      if (placement.on_one_processor(pair.origin, pair.target))
        facts::one_core.set(link.resolved, true);
      link.samples = own.samples;
    }
  }
}

}  // namespace wirelap::detail::links_test
