// Chooses the suspect links to measure again in trials, and judges which of them are slow.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/grouped.hpp"
#include "facts.hpp"
#include "job/wire.hpp"
#include "results/row_samples.hpp"
#include "test.hpp"

namespace wirelap {

template <>
inline constexpr auto wire::members<detail::links_test::LinkTrial> = [] {
  using detail::links_test::LinkTrial;
  return std::tuple(&LinkTrial::backend, &LinkTrial::op, &LinkTrial::bytes, &LinkTrial::map,
                    &LinkTrial::memory, &LinkTrial::suspect, &LinkTrial::sound);
}();

}  // namespace wirelap

namespace wirelap::detail::links_test {
namespace {

// Thresholds on a link's time over a sound link's. A link at half speed, the classic fault, is well
// beyond them all.
constexpr double suspect_factor = 1.4;     ///< A link over this in its round gets trials.
constexpr double slow_factor = 1.5;        ///< A slow link is over this in its median trial.
constexpr double least_slow_factor = 1.2;  ///< A slow link is over this in every trial.

// A suspect is tried beside several sound links, at different times. For a while a sound link can
// be as far ahead as a bad link is behind, as when the scheduler places its ranks well.
constexpr std::size_t trials = 3;

double time_over(const Row& link, const Row& sound) {
  return link.value("time").value_or(0) / sound.value("time").value_or(0);
}

/// Returns a sound link for each trial: the median link, and then those nearest to it in time.
/// `sorted` has the fastest link first.
std::vector<const Row*> sound_among(std::vector<const Row*> sorted) {
  // One slow host slows two of the three links among three ends, so the fastest stands in for the
  // median. Among four ends it slows half of the links, so the lower median is still sound.
  const bool three_ends = facts::ends.find(sorted.front()->resolved) == 3U;
  const Row& median = *sorted[three_ends ? 0 : (sorted.size() - 1) / 2];
  std::erase_if(sorted, [&](const Row* row) { return time_over(*row, median) > suspect_factor; });
  std::ranges::stable_sort(
      sorted, {}, [&](const Row* row) { return std::abs(std::log(time_over(*row, median))); });
  std::vector<const Row*> sound;
  for (std::size_t trial = 0; trial < trials; ++trial)
    sound.push_back(sorted[trial % sorted.size()]);
  return sound;
}

/// Calls `visit(link, sound)` for each link's row. `sound` is the result of `sound_among` for the
/// rows that are comparable with it.
template <class Links, class Visit>
void for_each_link(Links& rows, Visit visit) {
  std::vector<decltype(&rows.front())> links;
  for (auto& row : rows) {
    if (row.key.test == Entry::name && row.value("time")) links.push_back(&row);
  }
  // Links whose two ranks share one core are slower for that alone, so they are compared apart.
  const auto kind = [](const Row* row) {
    return std::tuple(row->key.op, row->key.bytes, row->key.backend, row->key.mode,
                      axes::wait.of(*row), axes::link_map.of(*row), axes::memory_kinds.of(*row),
                      facts::one_core.holds(row->resolved));
  };
  for (auto& alike : grouped(links, kind)) {
    std::ranges::stable_sort(alike, {}, [](const Row* row) { return row->value("time"); });
    const std::vector<const Row*> sound = sound_among({alike.begin(), alike.end()});
    for (auto* link : alike) visit(*link, sound);
  }
}

/// Judges by the paired `ratio` of a link's time to a sound link's. One stall of the sound link
/// pulls the ratio's interval down. A stall never makes a link faster, so the low end of the link's
/// own `time` counts too.
bool is_surely_slower(const Metric& time, const Metric& ratio) {
  const double factor = ratio.value.value_or(0);
  if (factor <= slow_factor) return false;
  if (!ratio.ci || !time.ci) return true;
  const double at_its_best = factor * time.ci->low / time.value.value_or(0);
  return std::max(ratio.ci->low, at_its_best) > least_slow_factor;
}

/// Whether a trial's batches were too short for ranks that share cores, which only a small
/// `--iterations` can cause. See `shortest_crowded_batch` in plan.cpp.
bool is_too_short(const Row& trial) {
  constexpr double shortest = 250e-6;
  return facts::oversubscribed.holds(trial.resolved) &&
         static_cast<double>(facts::iterations.find(trial.resolved).value_or(0)) *
                 trial.value("time").value_or(0) <
             shortest;
}

/// Returns the row to keep for one link, with its verdict: that of its median trial, or else that
/// from its round.
Row& judged(std::vector<Row*> measured) {
  Row& from_round = *measured.front();
  const auto factor = [](const Row* row) { return row->value("vs_median"); };
  std::erase_if(measured, [&](const Row* row) { return !factor(row); });
  if (measured.empty()) {
    if (from_round.value("time")) facts::slow.set(from_round.resolved, false);
    return from_round;
  }
  std::ranges::stable_sort(measured, {}, factor);
  Row& middle = *measured[(measured.size() - 1) / 2];
  const bool is_slow = factor(measured.front()) > least_slow_factor &&
                       is_surely_slower(middle.metrics["time"], middle.metrics["vs_median"]);
  facts::slow.set(middle.resolved, is_slow);
  if (is_slow && is_too_short(middle)) {
    middle.warnings.emplace_back(
        "where ranks share cores, samples this short can make a sound link look slow; leave out "
        "--iterations");
  }
  return middle;
}

void add_host_ratios(std::vector<Row>& links) {
  std::map<std::string, const Row*> by_key;
  for (const Row& link : links) {
    if (link.value("time")) by_key[link.key.text()] = &link;
  }
  const auto is_of_trial = [](const Row& link) { return facts::alone.holds(link.resolved); };
  for (Row& link : links) {
    CaseKey key = link.key;
    axes::memory_kinds.clear(key);
    if (key == link.key || !link.value("time") || !by_key.contains(key.text())) continue;
    const Row& host = *by_key.at(key.text());
    // Only rounds sample a link in device and host memory in turn, so only their samples pair up.
    link.metrics["vs_host"] = is_of_trial(link) || is_of_trial(host)
                                  ? Metric{.value = time_over(link, host)}
                                  : ratio_metric(samples_in_passes(link), host.samples);
  }
}

/// A row has room for its two ranks only in the fact `pairs`, as in "0:1". A skipped row lacks
/// it, and sorts first.
axes::Pairs::Pair ranks_of(const Row& link) {
  const std::optional<std::string> pair = facts::pairs.find(link.resolved);
  return pair ? axes::Pairs::parse(*pair).list.front() : axes::Pairs::Pair{0, 1};
}

/// The ends that the rounds showed to be sound, among links that are comparable.
struct Survey {
  void add_sound(const Row& link) {
    const auto [origin, target] = ranks_of(link);
    sound_origins.insert(origin);
    sound_targets.insert(target);
    by_rail.try_emplace(facts::rail.find(link.resolved).value_or(0), origin, target);
    if (link.key.op != "latency") return;
    sound_origins.insert(target);
    sound_targets.insert(origin);
  }

  /// Returns the pairs to give trials: `link`, and for each of its ends that has had no sound link,
  /// a pair with a sound end. With few rounds, a sound end may have met only slow ones.
  [[nodiscard]] std::vector<axes::Pairs::Pair> to_try_for(const Row& link) const {
    const auto [origin, target] = ranks_of(link);
    std::vector<axes::Pairs::Pair> pairs{{origin, target}};
    const auto sound = by_rail.find(facts::rail.find(link.resolved).value_or(0));
    if (sound == by_rail.end() || !facts::rounds.is_in(link.resolved)) return pairs;
    const auto [sound_origin, sound_target] = sound->second;
    if (!sound_origins.contains(origin) && origin != sound_target)
      pairs.push_back({origin, sound_target});
    if (!sound_targets.contains(target) && target != sound_origin)
      pairs.push_back({sound_origin, target});
    if (link.key.op != "latency") return pairs;
    for (auto& [low, high] : pairs) {
      if (low > high) std::swap(low, high);
    }
    return pairs;
  }

  std::set<int> sound_origins;
  std::set<int> sound_targets;
  std::map<std::uint64_t, std::pair<int, int>> by_rail;  ///< One sound link of each rail.
};

}  // namespace

std::string suspects_among(std::span<const Row> measured) {
  std::map<const Row*, Survey> surveys;  // Keyed by the median link.
  for_each_link(measured, [&](const Row& link, const std::vector<const Row*>& sound) {
    if (time_over(link, *sound.front()) <= suspect_factor) surveys[sound.front()].add_sound(link);
  });
  using Suspect =
      std::tuple<std::string, std::string, std::uint64_t, LinkMap, MemoryKinds, int, int>;
  std::map<Suspect, std::vector<const Row*>> suspects;  // Each with its sound links.
  for_each_link(measured, [&](const Row& link, const std::vector<const Row*>& sound) {
    if (time_over(link, *sound.front()) <= suspect_factor) return;
    for (const auto [origin, target] : surveys[sound.front()].to_try_for(link)) {
      suspects.try_emplace({link.key.backend, link.key.op, link.key.bytes.value_or(0),
                            axes::link_map.of(link), axes::memory_kinds.of(link), origin, target},
                           sound);
    }
  });
  std::vector<LinkTrial> wanted;
  for (std::size_t trial = 0; trial < trials; ++trial) {
    for (const auto& [suspect, sound] : suspects) {
      const auto& [backend, op, bytes, map, memory, origin, target] = suspect;
      wanted.push_back(
          {backend, op, bytes, map, memory, {origin, target}, ranks_of(*sound[trial])});
    }
  }
  return wanted.empty() ? "" : wire::pack(wanted);
}

std::vector<LinkTrial> trials_in(const std::string& follow_up) {
  std::vector<LinkTrial> wanted;
  wire::unpack(follow_up, wanted);
  return wanted;
}

void judge_links(std::vector<Row>& rows) {
  std::vector<Row> measured = std::exchange(rows, {});
  std::vector<Row*> all;
  for (Row& row : measured) all.push_back(&row);
  for (const auto& alike : grouped(all, [](const Row* row) { return row->key.text(); })) {
    // The rounds come first. Whether a case that they lack gets trials depends on the timings.
    const Row& first = *alike.front();
    const bool is_found = facts::alone.holds(first.resolved) || link_alone.find(first);
    Row& kept = rows.emplace_back(std::move(judged(alike)));
    if (is_found) facts::found.set(kept.resolved, "a link to try");
  }
  for_each_link(rows, [](Row& link, const std::vector<const Row*>& sound) {
    link.metrics.try_emplace("vs_median", Metric{.value = time_over(link, *sound.front())});
  });
  add_host_ratios(rows);
  std::ranges::stable_sort(rows, {}, [](const Row& row) {
    const auto [origin, target] = ranks_of(row);
    return std::tuple(row.key.op != "latency", axes::link_map.of(row), row.key.bytes, origin,
                      target);
  });
}

}  // namespace wirelap::detail::links_test
