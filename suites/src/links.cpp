// Every pair of hosts, in rounds of disjoint pairs. A round is a case of latency or flood, whose
// row is then split into one for each pair.

#include <fmt/format.h>

#include <algorithm>

#include "link_verdicts.hpp"
#include "results/sections.hpp"
#include "settings.hpp"
#include "tests.hpp"
#include "text/words.hpp"

namespace wirelap {
namespace {

constexpr std::size_t most_ends_in_table = 8;

/// The first rank of each host, or on one host every rank.
std::vector<int> ends_of(const Placement& placement) {
  std::vector<int> ends;
  for (int rank = 0; const int host : placement.host_of) {
    if (placement.hosts.size() == 1 || std::cmp_equal(host, ends.size())) ends.push_back(rank);
    ++rank;
  }
  return ends;
}

/// The circle method: one place stays, and the others move round it.
std::vector<Pair> round_of(const std::vector<int>& ends, std::size_t round) {
  const std::size_t circle = ends.size() - 1 + ends.size() % 2;
  std::vector<Pair> pairs;
  for (std::size_t step = 0; 2 * step < circle; ++step) {
    const std::size_t a = (round + step) % circle;
    const std::size_t b = step == 0 ? circle : (round + circle - step) % circle;
    if (b < ends.size()) pairs.push_back({ends[std::min(a, b)], ends[std::max(a, b)]});
  }
  return pairs;
}

Group group_of(const PlanRequest& request, const std::string& op, std::uint64_t bytes,
               const std::string& pairs, Fields params) {
  const auto window = std::clamp<std::uint64_t>(
      (std::uint64_t{8} << 20) / std::max<std::uint64_t>(bytes, 1), 1, 64);
  Case model{.key = {.op = op, .bytes = bytes, .params = std::move(params)},
             .memory = static_cast<double>(bytes) * static_cast<double>(window),
             .skip = without_two_ranks(request.placement.ranks())};
  model.settings = {{"pairs", pairs}, {"window", window}};
  Group group = request.group(model);
  group.keeps_rank_samples = true;
  return group;
}

std::vector<Group> plan_links(const PlanRequest& request) {
  const std::vector<Size> sizes = request.options.get("sizes", "1M", parse_sizes);
  std::vector<Group> groups;
  if (request.follow_up) {
    for (const std::string& suspect : split(*request.follow_up, '\n')) {
      const std::vector<std::string> words = split(suspect, ' ');
      if (std::ranges::count(request.backends, words[0]) == 0) continue;
      groups.push_back(
          group_of(request, words[1], parse_size(words[2]), words[3], {{"alone", words[3]}}));
      for (Case& planned : groups.back().cases) planned.baselines.clear();
      std::erase_if(groups.back().cases,
                    [&](const Case& planned) { return planned.key.backend != words[0]; });
    }
    return groups;
  }
  const std::vector<int> ends = ends_of(request.placement);
  for (const OperationEntry* entry : request.operations) {
    for (std::size_t round = 0; round < ends.size() - 1 + ends.size() % 2; ++round) {
      std::vector<Pair> pairs = round_of(ends, round);
      if (entry->name == "latency") {
        groups.push_back(group_of(request, "latency", 8, to_text(pairs), {{"round", round}}));
        continue;
      }
      for (const char* way : {"up", "down"}) {
        for (const Size size : sizes) {
          groups.push_back(group_of(request, "bandwidth", size.bytes, to_text(pairs),
                                    {{"round", round}, {"way", way}}));
        }
        for (Pair& pair : pairs) std::swap(pair.origin, pair.target);
      }
    }
  }
  return groups;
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
    const std::vector<RankMetrics> origins = std::exchange(round.per_rank, {});
    const std::vector<Pair> pairs =
        parse_pairs(text_of(round.resolved, "pairs"), placement.ranks());
    for (const char* key : {"pairs", "idle_ranks"}) round.resolved.erase(key);

    round.resolved["ends"] =
        placement.hosts.size() > 1 ? placement.hosts.size() : placement.host_of.size();
    if (placement.oversubscribed) round.resolved["oversubscribed"] = true;
    round.resolved["alone"] = round.key.params.contains("alone");
    for (const Pair& pair : pairs) {
      const RankMetrics& own = *std::ranges::find(origins, pair.origin, &RankMetrics::rank);
      Row& link = rows.emplace_back(round);
      link.key.params = {{"from", name_of_end(pair.origin)}, {"to", name_of_end(pair.target)}};
      if (round.key.params.contains("wait")) link.key.params["wait"] = "native";
      link.resolved["pairs"] = to_text({pair});
      link.metrics = own.metrics;
      link.samples = own.samples;
    }
  }
}

}  // namespace

Test links_test() {
  const auto measures = [](const char* op) {
    return [op](const Row& row) { return row.key.op == op; };
  };
  const auto in_table = [=](const char* op) {
    return [=](const Row& row) {
      const bool many =
          row.resolved.contains("ends") && row.resolved.at("ends").number() > most_ends_in_table;
      return measures(op)(row) && (!many || text_of(row.resolved, "alone") == "true");
    };
  };
  const auto size = [](const Row& row) {
    return " at " + format_size(row.key.bytes.value_or(0)) + " bytes";
  };
  return {
      .name = "links",
      .summary = "Latency and bandwidth of every pair of hosts, and which are slow",
      .options = with_sampling({sizes_option()}),
      .operations = {{"latency", "Half a round trip of 8 bytes", "", true},
                     {"bandwidth", "A flood, each direction apart", "", true}},
      .plan = plan_links,
      .expand = split_rounds,
      .follow_up = suspects_among,
      .conclude = conclude_links,
      .view = {.panels = {{"latency in us", side_by_side("time"), in_table("latency")},
                          {"bandwidth in MB/s", side_by_side("bandwidth"), in_table("bandwidth")}},
               .charts = {{Chart::heat_map, "latency", "time", measures("latency"), "from \\ to",
                           from_of, to_of},
                          {Chart::heat_map, "bandwidth", "bandwidth", measures("bandwidth"),
                           "from \\ to", from_of, to_of, size}},
               .axis = "link",
               .line =
                   [](const Row& row) {
                     if (from_of(row).empty()) return to_text(row.key.params);
                     return fmt::format("{} to {}  {}", from_of(row), to_of(row),
                                        format_size(row.key.bytes.value_or(0)));
                   },
               .line_params = {"from", "to", "round", "way", "alone"},
               .line_names_op = true,
               .findings =
                   [](Rows rows) {
                     std::vector<std::string> sentences;
                     for (const auto& series : by_series(rows)) {
                       sentences.push_back(fmt::format("On {}: {}.", series_of(*series.front()),
                                                       link_verdict(series)));
                     }
                     return sentences;
                   }}};
}

}  // namespace wirelap
