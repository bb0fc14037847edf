// Which links are slow.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <wirelap/text/units.hpp>

#include "test.hpp"
#include "text/words.hpp"
#include "util/grouped.hpp"

namespace wirelap::detail::links_test {
namespace {

// Times over a sound link's. A link at half speed, the classic fault, is well beyond them all.
constexpr double suspect_factor = 1.4;     ///< In its round, for a link to be measured again.
constexpr double slow_factor = 1.5;        ///< Then, in turn with a sound link, to be called slow.
constexpr double least_slow_factor = 1.2;  ///< And at the least, in any trial and for any noise.

// A suspect is tried beside several sound links, at different times: for a while, one of them can
// be as far ahead as a bad link is behind, as when the scheduler places its ranks well.
constexpr std::size_t trials = 3;

double time_over(const Row& link, const Row& sound) {
  return link.value("time").value_or(0) / sound.value("time").value_or(0);
}

/// One of `sorted` for each trial: the median link, then the sound ones that are nearest to it.
std::vector<const Row*> sound_among(std::vector<const Row*> sorted) {
  // With three ends, one slow host is two links in three. With four it is half of them.
  const bool three_ends = text_of(sorted.front()->resolved, "ends") == "3";
  const Row& median = *sorted[three_ends ? 0 : (sorted.size() - 1) / 2];
  std::erase_if(sorted, [&](const Row* row) { return time_over(*row, median) > suspect_factor; });
  std::ranges::stable_sort(
      sorted, {}, [&](const Row* row) { return std::abs(std::log(time_over(*row, median))); });
  std::vector<const Row*> sound;
  for (std::size_t trial = 0; trial < trials; ++trial)
    sound.push_back(sorted[trial % sorted.size()]);
  return sound;
}

/// Calls `visit(link, sound)` for each link's row, with `sound_among` those like it.
template <class Links, class Visit>
void for_each_link(Links& rows, Visit visit) {
  std::vector<decltype(&rows.front())> links;
  for (auto& row : rows) {
    if (row.key.test == Entry::name && row.value("time")) links.push_back(&row);
  }
  // Two ranks that are bound to one core are slower for that alone.
  const auto kind = [](const Row* row) {
    return std::tuple(row->key.op, row->key.bytes, row->key.backend, row->key.mode,
                      axes::wait.of(*row), axes::link_map.of(*row),
                      row->resolved.contains("one_core"));
  };
  for (auto& alike : grouped(links, kind)) {
    std::ranges::stable_sort(alike, {}, [](const Row* row) { return row->value("time"); });
    const std::vector<const Row*> sound = sound_among({alike.begin(), alike.end()});
    for (auto* link : alike) visit(*link, sound);
  }
}

/// From the paired `ratio` of a link's time to a sound link's. One stall of the sound link pulls
/// the ratio's interval down. A stall never makes a link faster, so the link's own best times count
/// too.
bool is_surely_slower(const Metric& time, const Metric& ratio) {
  const double factor = ratio.value.value_or(0);
  if (factor <= slow_factor) return false;
  if (!ratio.ci || !time.ci) return true;
  const double at_its_best = factor * time.ci->low / time.value.value_or(0);
  return std::max(ratio.ci->low, at_its_best) > least_slow_factor;
}

bool is_slow(const Row* row) { return text_of(row->resolved, "slow") == "true"; }

/// Only a small --iterations makes it so: see `shortest_crowded_batch`.
bool is_too_short(const Row& trial) {
  constexpr double shortest = 250e-6;
  return trial.resolved.contains("oversubscribed") &&
         trial.resolved.at("iterations").number() * trial.value("time").value_or(0) < shortest;
}

/// The row to keep of those of one link: that of its middle trial, or else that of its round.
Row& judged(std::vector<Row*> measured) {
  Row& from_round = *measured.front();
  const auto factor = [](const Row* row) { return row->value("vs_median"); };
  std::erase_if(measured, [&](const Row* row) { return !factor(row); });
  if (measured.empty()) {
    if (from_round.value("time")) from_round.resolved["slow"] = false;
    return from_round;
  }
  std::ranges::stable_sort(measured, {}, factor);
  Row& middle = *measured[(measured.size() - 1) / 2];
  middle.resolved["slow"] = factor(measured.front()) > least_slow_factor &&
                            is_surely_slower(middle.metrics["time"], middle.metrics["vs_median"]);
  if (is_slow(&middle) && is_too_short(middle)) {
    middle.warnings.emplace_back(
        "where ranks share cores, samples this short can make a sound link look slow; leave out "
        "--iterations");
  }
  return middle;
}

/// 0 for a key that `resolved` lacks.
std::size_t count_in(const Row& row, const char* key) {
  const auto found = row.resolved.find(key);
  return found == row.resolved.end()
             ? 0
             : static_cast<std::size_t>(std::max(found->second.number(), 0.0));
}

axes::Pairs::Pair ranks_of(const Row& link) {
  return axes::Pairs::parse(text_of(link.resolved, "pairs", "0:1")).list.front();
}

/// The ranks that each was measured with.
std::map<int, std::set<int>> peers_by_rank(std::span<const Row> rows) {
  std::map<int, std::set<int>> peers;
  for (const Row& row : rows) {
    if (row.key.test != Entry::name || !row.value("time")) continue;
    const auto [origin, target] = ranks_of(row);
    peers[origin].insert(target);
    peers[target].insert(origin);
  }
  return peers;
}

std::string verdict_of(Rows series) {
  // A link is slow only if every mode says so, for one of the measurements.
  std::map<std::pair<std::string, std::string>, double> slow;
  const auto measurement = [](const Row* row) {
    return std::tuple(row->key.op, row->key.bytes, from_of(*row), to_of(*row));
  };
  std::map<std::string, std::set<std::string>> slow_from, slow_to;
  std::map<std::string, std::set<std::string>> peers_of;
  for (const auto& modes : grouped(series, measurement)) {
    const Row& row = *modes.front();
    peers_of[from_of(row)].insert(to_of(row));
    peers_of[to_of(row)].insert(from_of(row));
    if (!std::ranges::all_of(modes, is_slow)) continue;
    double& factor = slow[{from_of(row), to_of(row)}];
    factor = std::max(factor, row.value("vs_median").value_or(0));
    for (const bool back : {false, row.key.op == "latency"}) {
      slow_from[back ? to_of(row) : from_of(row)].insert(back ? from_of(row) : to_of(row));
      slow_to[back ? from_of(row) : to_of(row)].insert(back ? to_of(row) : from_of(row));
    }
  }
  const auto measured =
      std::ranges::find_if(series, [](const Row* row) { return row->resolved.contains("ends"); });
  if (measured == series.end()) return "nothing was measured";
  if (!(*measured)->resolved.contains("slow"))
    return "the run did not finish, so there is no verdict";
  if (count_in(**measured, "ends") < 3 && count_in(**measured, "rails") < 2)
    return "two ends leave nothing to compare a link with";
  const bool across_hosts = text_of((*measured)->resolved, "across_hosts") == "true";
  const bool by_nic = axes::link_map.of(**measured) == LinkMap::nic;
  const char* kind = by_nic ? "NIC" : across_hosts ? "host" : "rank";
  std::set<std::string> hosts;
  for (const auto* side : {&slow_from, &slow_to}) {
    for (const auto& [name, peers] : *side) {
      if (peers.size() > 1 && peers == peers_of[name]) hosts.insert(name);
    }
  }
  std::vector<std::string> parts;
  for (const std::string& host : hosts) parts.push_back(fmt::format("slow {} {}", kind, host));
  for (const auto& [link, factor] : slow) {
    if (hosts.contains(link.first) || hosts.contains(link.second)) continue;
    parts.push_back(
        fmt::format("slow link {} to {} ({} times the median{})", link.first, link.second,
                    format_number(factor, 2),
                    peers_of[link.first].size() > 1
                        ? ""
                        : "; a third host, or more --rounds, would tell which end it is"));
  }
  if (std::ranges::any_of(series, [](const Row* row) { return row->status == Status::failed; }))
    parts.emplace_back("some rounds FAILED");
  return parts.empty() ? "no link stands out" : join(parts, "; ");
}

}  // namespace

std::string suspects_among(std::span<const Row> measured) {
  std::map<std::string, std::vector<const Row*>> suspects;
  const std::map<int, std::set<int>> peers = peers_by_rank(measured);
  for_each_link(measured, [&](const Row& link, const std::vector<const Row*>& sound) {
    if (time_over(link, *sound.front()) <= suspect_factor) return;
    const auto add = [&](int origin, int target) {
      suspects.emplace(
          fmt::format("{} {} {} {} {}:{}", link.key.backend, link.key.op,
                      link.key.bytes.value_or(0),
                      axes::link_map.to_stored(axes::link_map.of(link)).text(), origin, target),
          sound);
    };
    const auto [origin, target] = ranks_of(link);
    add(origin, target);
    // An end that has had no other peer, as after one round, meets a sound end too: that tells
    // which of the two is slow. In a map of NICs, the sound end may lie on a rail that it cannot
    // reach.
    if (axes::link_map.of(link) != LinkMap::host) return;
    const auto [first, second] = ranks_of(*sound.front());
    const int other = first == origin || first == target ? second : first;
    if (other == origin || other == target) return;
    if (peers.at(origin).size() == 1) add(origin, other);
    if (peers.at(target).size() == 1) add(other, target);
  });
  std::vector<std::string> lines;
  for (std::size_t trial = 0; trial < trials; ++trial) {
    for (const auto& [suspect, sound] : suspects)
      lines.push_back(suspect + " " + text_of(sound[trial]->resolved, "pairs"));
  }
  return join(lines, "\n");
}

void judge_links(std::vector<Row>& rows) {
  std::vector<Row> measured = std::exchange(rows, {});
  std::vector<Row*> all;
  for (Row& row : measured) all.push_back(&row);
  for (const auto& alike : grouped(all, [](const Row* row) { return row->key.text(); }))
    rows.push_back(std::move(judged(alike)));
  for_each_link(rows, [](Row& link, const std::vector<const Row*>& sound) {
    link.metrics.try_emplace("vs_median", Metric{.value = time_over(link, *sound.front())});
  });
  std::ranges::stable_sort(rows, {}, [](const Row& row) {
    const auto [origin, target] = ranks_of(row);
    return std::tuple(row.key.op != "latency", axes::link_map.of(row), row.key.bytes, origin,
                      target);
  });
}

std::vector<std::string> findings(Rows rows) {
  std::vector<std::string> sentences;
  for (const RowSeries& series : split_series(rows))
    sentences.push_back(fmt::format("On {}: {}.", series.name, verdict_of(series.rows)));
  return sentences;
}

}  // namespace wirelap::detail::links_test
