#include <fmt/format.h>

#include <algorithm>

#include "facts.hpp"
#include "parts/draws.hpp"
#include "parts/planning.hpp"
#include "test.hpp"

namespace wirelap::detail::links_test {
namespace {

constexpr std::uint64_t latency_bytes = 8;
constexpr std::size_t most_ends = 32'768;
/// The shortest batch of a trial where ranks share cores. Idle ranks hold the cores for about 0.1
/// ms of each batch, until they sleep, and that slows some pairs more than others.
constexpr Duration shortest_crowded_batch = std::chrono::milliseconds(3);

std::size_t rounds_for(const Rail& ends) { return ends.size() - 1 + ends.size() % 2; }

/// Pairs the ends as in a round-robin tournament: one stays in place, and the others rotate.
void add_pairs_of_round(const Rail& ends, std::size_t round, axes::Pairs& pairs) {
  const std::size_t circle = rounds_for(ends);
  for (std::size_t step = 0; round < circle && 2 * step < circle; ++step) {
    const std::size_t a = (round + step) % circle;
    const std::size_t b = step == 0 ? circle : (round + circle - step) % circle;
    if (b < ends.size())
      pairs.list.push_back({std::min(ends[a], ends[b]), std::max(ends[a], ends[b])});
  }
}

axes::Pairs pairs_of(const CaseKey& key, const Placement& placement) {
  if (const auto sound = link_beside.find(key)) return *sound;
  if (const auto suspect = link_alone.find(key)) return *suspect;
  axes::Pairs pairs;
  for (Rail& rail : rails_of(key, placement)) {
    if (axes::rounds.find(key)) Draws(axes::seed.of(key)).shuffle(rail);
    add_pairs_of_round(rail, link_round.of(key), pairs);
  }
  if (link_direction.find(key) != LinkDirection::down) return pairs;
  for (auto& [origin, target] : pairs.list) std::swap(origin, target);
  return pairs;
}

Group group_of(const PlanRequest& request, std::initializer_list<CaseKey> keys) {
  const std::uint64_t bytes = keys.begin()->bytes.value_or(0);
  const auto window = std::clamp<std::uint64_t>(
      (std::uint64_t{8} << 20) / std::max<std::uint64_t>(bytes, 1), 1, 64);
  std::vector<Case> models;
  for (const CaseKey& key : keys) {
    models.push_back({.key = key,
                      .memory = static_cast<double>(bytes) * static_cast<double>(window),
                      .skip = without_two_ranks(request.placement.ranks()),
                      .demands = {.message = bytes}});
    axes::window.pass_to(models.back(), window);
    if (const std::optional<std::uint64_t> rounds = request.settings.find(axes::rounds)) {
      axes::rounds.set(models.back().key, *rounds);
      axes::seed.set(models.back().key, request.settings.value(axes::seed));
    }
  }
  Group group = request.group(models);
  group.keeps_rank_samples = true;
  return group;
}

std::vector<Group> plan_suspects(const PlanRequest& request) {
  std::vector<Group> groups;
  for (const LinkTrial& wanted : trials_in(request.follow_up.value_or(""))) {
    if (std::ranges::count(request.backends, wanted.backend) == 0) continue;
    PlanRequest one_backend = request;
    one_backend.backends = {wanted.backend};
    one_backend.settings.set(axes::memory_kinds, {wanted.memory});
    CaseKey key{.op = wanted.op, .bytes = wanted.bytes};
    axes::link_map.set(key, wanted.map);
    link_alone.set(key, axes::Pairs{{wanted.suspect}});
    const auto to_sound = [&](CaseKey& own) { link_beside.set(own, axes::Pairs{{wanted.sound}}); };
    CaseKey sound = key;
    to_sound(sound);
    Group& trial = groups.emplace_back(group_of(one_backend, {key, sound}));
    trial.compare("vs_median", to_sound);
    if (request.placement.oversubscribed) trial.sampling.shortest_batch = shortest_crowded_batch;
  }
  return groups;
}

/// Plans a skipped row for each operation, with the reason why there is no map of NICs.
void plan_no_rails(const PlanRequest& request, CaseKey key, std::vector<Group>& groups) {
  const std::string reason =
      request.placement.hosts.size() == 1
          ? "a map of NICs needs two hosts"
          : key.backend + " does not tell which NIC a rank uses; ofi does, and ucx with --domain";
  for (const OperationEntry* entry : request.operations) {
    key.op = entry->name;
    for (Case& planned : groups.emplace_back(group_of(request, {key})).cases) planned.skip = reason;
  }
}

/// Plans the rounds of one `--map`. All of the request's back ends must have the same rails.
void plan_map(const PlanRequest& request, LinkMap map, std::vector<Group>& groups) {
  CaseKey model{.backend = request.backends.front(), .bytes = latency_bytes};
  axes::link_map.set(model, map);
  const std::vector<Rail> rails = rails_of(model, request.placement);
  if (rails.empty()) return plan_no_rails(request, model, groups);
  const Rail& longest = rails.front();
  if (longest.size() > most_ends) {
    throw UsageError(fmt::format("links takes at most {} hosts, or ranks on one host, and not {}",
                                 most_ends, longest.size()));
  }
  std::size_t rounds = rounds_for(longest);
  if (const std::optional<std::uint64_t> asked = request.settings.find(axes::rounds)) {
    // With an odd number of ends, a different end sits out each round, so one more is needed.
    const bool one_sits_out =
        std::ranges::any_of(rails, [](const Rail& rail) { return rail.size() % 2 != 0; });
    rounds = std::min<std::size_t>(rounds, *asked + (one_sits_out ? 1 : 0));
  }
  const std::vector<Size> sizes = chosen_sizes(request.settings);
  for (const OperationEntry* entry : request.operations) {
    for (std::size_t round = 0; round < rounds; ++round) {
      CaseKey key = model;
      key.op = entry->name;
      link_round.set(key, round);
      if (entry->name == "latency") {
        groups.push_back(group_of(request, {key}));
        continue;
      }
      for (const auto direction : {LinkDirection::up, LinkDirection::down}) {
        link_direction.set(key, direction);
        for (const Size size : sizes) {
          key.bytes = size.bytes;
          groups.push_back(group_of(request, {key}));
        }
      }
    }
  }
}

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

}  // namespace

std::vector<Group> plan(const PlanRequest& request) {
  if (request.follow_up) return plan_suspects(request);
  if (request.settings.values(axes::seed).size() > 1)
    throw UsageError("--seed: links takes one; for more links, raise --rounds");
  std::vector<Group> groups;
  for (const LinkMap map : request.settings.values(axes::link_map)) {
    if (map == LinkMap::host) {
      plan_map(request, map, groups);
      continue;
    }
    for (const std::string& backend : request.backends) {
      const NicsByBackend& nics = request.placement.nics;
      // Drop a back end that reports no NICs, unless the user named it or no back end reports any.
      if (!request.settings.has(axes::backend) && !nics.empty() && !nics.contains(backend))
        continue;
      PlanRequest one_backend = request;
      one_backend.backends = {backend};
      plan_map(one_backend, map, groups);
    }
  }
  return groups;
}

CaseKernelFactory with_pairs(CaseKernelFactory kernels) {
  return [kernels = std::move(kernels)](Backend& backend, Case planned) {
    const Job& job = backend.job();
    const axes::Pairs pairs = pairs_of(planned.key, job.placement());
    axes::pairs.pass_to(planned, pairs);
    std::unique_ptr<CaseKernel> kernel = kernels(backend, planned);
    if (!link_alone.find(planned.key) || !job.placement().oversubscribed) return kernel;
    return with_ends_apart(std::move(kernel), job, pairs);
  };
}

void split_rounds(std::vector<Row>& rows, const Placement& placement) {
  for (Row& round : std::exchange(rows, {})) {
    if (round.status != Status::ok) {
      rows.push_back(std::move(round));
      continue;
    }
    if (link_beside.find(round)) continue;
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
      if (const Metric* ratio = round.metric("vs_median")) link.metrics["vs_median"] = *ratio;
      if (placement.on_one_processor(pair.origin, pair.target))
        facts::one_core.set(link.resolved, true);
      link.samples = own.samples;
    }
  }
}

}  // namespace wirelap::detail::links_test
