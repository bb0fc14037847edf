#include <fmt/format.h>

#include <algorithm>

#include "planning.hpp"
#include "test.hpp"
#include "text/words.hpp"

namespace wirelap::detail::links_test {
namespace {

constexpr std::uint64_t latency_bytes = 8;
constexpr std::size_t most_ends = 32'768;
/// Of a trial where ranks share cores. The idle ones hold the cores for about 0.1 ms of each batch,
/// until they sleep, and that slows some pairs more than others.
constexpr Duration shortest_crowded_batch = std::chrono::milliseconds(3);

/// The first rank of each host, or on one host every rank.
std::vector<int> ends_of(const Placement& placement) {
  std::vector<int> ends;
  for (int rank = 0; const int host : placement.host_of) {
    if (placement.hosts.size() == 1 || std::cmp_equal(host, ends.size())) ends.push_back(rank);
    ++rank;
  }
  return ends;
}

std::size_t rounds_for(const std::vector<int>& ends) { return ends.size() - 1 + ends.size() % 2; }

/// As in a round-robin tournament: one end stays in its place, and the others move round it.
axes::Pairs pairs_in_round(const std::vector<int>& ends, std::size_t round) {
  const std::size_t circle = rounds_for(ends);
  axes::Pairs pairs;
  for (std::size_t step = 0; 2 * step < circle; ++step) {
    const std::size_t a = (round + step) % circle;
    const std::size_t b = step == 0 ? circle : (round + circle - step) % circle;
    if (b < ends.size()) pairs.list.push_back({ends[std::min(a, b)], ends[std::max(a, b)]});
  }
  return pairs;
}

axes::Pairs pairs_of(const CaseKey& key, const Placement& placement) {
  if (const auto sound = link_beside.find(key)) return *sound;
  if (const auto suspect = link_alone.find(key)) return *suspect;
  axes::Pairs pairs = pairs_in_round(ends_of(placement), link_round.of(key));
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
  }
  Group group = request.group(models, {}, {});
  group.keeps_rank_samples = true;
  return group;
}

std::vector<Group> plan_suspects(const PlanRequest& request) {
  std::vector<Group> groups;
  for (const std::string& suspect : split(*request.follow_up, '\n')) {
    const std::vector<std::string> words = split(suspect, ' ');
    if (std::ranges::count(request.backends, words[0]) == 0) continue;
    PlanRequest one_backend = request;
    one_backend.backends = {words[0]};
    CaseKey key{.op = words[1], .bytes = parse_size(words[2])};
    link_alone.set(key, axes::Pairs::parse(words[3]));
    const auto to_sound = [&](CaseKey& own) { link_beside.set(own, axes::Pairs::parse(words[4])); };
    CaseKey sound = key;
    to_sound(sound);
    Group& trial = groups.emplace_back(group_of(one_backend, {key, sound}));
    trial.compare("vs_median", to_sound);
    if (request.placement.oversubscribed) trial.sampling.shortest_batch = shortest_crowded_batch;
  }
  return groups;
}

}  // namespace

std::vector<Group> plan(const PlanRequest& request) {
  if (request.follow_up) return plan_suspects(request);
  const std::vector<int> ends = ends_of(request.placement);
  if (ends.size() > most_ends) {
    throw UsageError(fmt::format("links takes at most {} hosts, or ranks on one host, and not {}",
                                 most_ends, ends.size()));
  }
  const std::vector<Size> sizes = chosen_sizes(request.settings);
  std::vector<Group> groups;
  for (const OperationEntry* entry : request.operations) {
    for (std::size_t round = 0; round < rounds_for(ends); ++round) {
      CaseKey key{.op = entry->name, .bytes = latency_bytes};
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
  const auto name_of_end = [&](int rank) -> Value {
    if (placement.hosts.size() == 1) return rank;
    return placement
        .hosts[static_cast<std::size_t>(placement.host_of[static_cast<std::size_t>(rank)])];
  };
  for (Row& round : std::exchange(rows, {})) {
    if (round.status != Status::ok) {
      rows.push_back(std::move(round));
      continue;
    }
    if (link_beside.find(round)) continue;
    const std::vector<RankMetrics> origins = std::exchange(round.per_rank, {});
    const axes::Pairs pairs = axes::pairs.of(round.resolved);
    round.resolved.erase("idle_ranks");
    round.resolved["ends"] =
        placement.hosts.size() > 1 ? placement.hosts.size() : placement.host_of.size();
    if (placement.oversubscribed) round.resolved["oversubscribed"] = true;
    round.resolved["alone"] = link_alone.find(round).has_value();
    link_round.clear(round.key);
    link_direction.clear(round.key);
    link_alone.clear(round.key);
    for (const auto& pair : pairs.list) {
      const RankMetrics& own = *std::ranges::find(origins, pair.origin, &RankMetrics::rank);
      round.resolved["pairs"] = axes::Pairs{{pair}}.stored();
      Row& link = rows.emplace_back(round);
      axes::link_from.set(link.key, name_of_end(pair.origin));
      axes::link_to.set(link.key, name_of_end(pair.target));
      link.metrics = own.metrics;
      link.metrics["rank_mean_time"] = own.metrics.at("time");
      if (const Metric* ratio = round.metric("vs_median")) link.metrics["vs_median"] = *ratio;
      if (placement.on_one_processor(pair.origin, pair.target)) link.resolved["one_core"] = true;
      link.samples = own.samples;
    }
  }
}

}  // namespace wirelap::detail::links_test
