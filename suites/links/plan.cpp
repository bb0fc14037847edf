#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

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
/// Such batches are long, so a trial of latency takes the fewest that give an interval.
constexpr std::size_t crowded_samples = 6;

constexpr std::size_t sets_of_trial = 4;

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
    axes::time.pass_to(models.back(), request.sampling.time);
    facts::slower_than.set(models.back().resolved,
                           request.settings.value(axes::slower_than).factor);
    if (const std::optional<std::uint64_t> rounds = request.settings.find(axes::rounds)) {
      axes::rounds.set(models.back().key, *rounds);
      axes::seed.set(models.back().key, request.settings.value(axes::seed));
    }
  }
  Group group = request.group(models);
  group.keeps_rank_samples = true;
  return group;
}

/// Sorts suspects into sets that are measured at once, so that the trials' time does not grow with
/// the job. Links of one set may share a wire, so each follow-up draws the sets anew.
std::vector<axes::Pairs> sets_of(const LinkTrials& wanted, const Placement& placement) {
  const std::size_t count = wanted.suspects.size();
  std::vector<axes::Pairs> sets(placement.oversubscribed ? count : std::min(count, sets_of_trial));
  std::set<std::pair<std::size_t, int>> busy;  // A set, and a rank in it.
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  Draws(wanted.turn).shuffle(order);
  for (std::size_t next = 0; const int index : order) {
    const axes::Pairs::Pair link = wanted.suspects[static_cast<std::size_t>(index)];
    const std::size_t first = next++ % sets.size();
    std::size_t set = first;
    while (busy.contains({set, link.origin}) || busy.contains({set, link.target})) {
      set = (set + 1) % sets.size();
      if (set != first) continue;
      set = sets.size();
      sets.emplace_back();
    }
    busy.insert({{set, link.origin}, {set, link.target}});
    sets[set].list.push_back(link);
  }
  return sets;
}

std::vector<Group> plan_suspects(const PlanRequest& request) {
  std::vector<Group> groups;
  for (const LinkTrials& wanted : trials_in(request.follow_up.value_or(""))) {
    if (std::ranges::count(request.backends, wanted.backend) == 0) continue;
    PlanRequest one_backend = request;
    one_backend.backends = {wanted.backend};
    one_backend.settings.set(axes::memory_kinds, {wanted.memory});
    for (const axes::Pairs& suspects : sets_of(wanted, request.placement)) {
      CaseKey key{.op = wanted.op, .bytes = wanted.bytes};
      axes::link_map.set(key, wanted.map);
      link_alone.set(key, suspects);
      CaseKey sound = key;
      link_beside.set(sound, axes::Pairs{{wanted.best[wanted.turn % wanted.best.size()]}});
      Group& trial = groups.emplace_back(group_of(one_backend, {key, sound}));
      for (Case& planned : trial.cases) facts::trial.set(planned.resolved, wanted.turn);
      // The follow-ups already spread a link's trials over time, and the rounds check the data at
      // length. A trial's first step and last batch are still checked.
      if (!request.settings.has(axes::passes)) trial.sampling.passes = 1;
      trial.sampling.checks_further = false;
      if (!request.placement.oversubscribed) continue;
      trial.sampling.shortest_batch = shortest_crowded_batch;
      if (wanted.op == "latency" && !trial.sampling.samples)
        trial.sampling.samples = crowded_samples;
    }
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

}  // namespace

std::vector<Group> plan(const PlanRequest& asked) {
  PlanRequest request = asked;
  // The other mode would double the time, and tell nothing more of a link.
  if (!request.settings.has(axes::mode)) request.settings.set(axes::mode, {Mode::nonblocking});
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

}  // namespace wirelap::detail::links_test
