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

/// A link at half speed, the classic fault, is well beyond this.
constexpr double slow_factor = 1.5;
/// Where ranks share cores, the scheduler alone can make one pair's bandwidth a quarter of
/// another's, and its latency anything, for as long as it leaves them on one core.
constexpr double oversubscribed_slow_factor = 8;

/// Marks the rows that are far from their series' median, with their whole interval.
void mark_slow(std::vector<Row>& rows) {
  std::vector<Row*> links;
  for (Row& row : rows) {
    if (row.key.test == Entry::name && row.value("time")) links.push_back(&row);
  }
  const auto series_name = [](const Row* row) {
    return std::tuple(row->key.op, row->key.bytes, row->key.backend, row->key.mode,
                      axes::wait.of(*row));
  };
  for (const auto& series : grouped(links, series_name)) {
    std::vector<double> times;
    for (const Row* row : series) times.push_back(row->value("time").value_or(0));
    std::ranges::sort(times);
    // With three ends, one slow host is two links in three. With four it is half of them.
    const double usual =
        times[text_of(series.front()->resolved, "ends") == "3" ? 0 : (times.size() - 1) / 2];
    const bool oversubscribed = series.front()->resolved.contains("oversubscribed");
    const double factor = !oversubscribed                       ? slow_factor
                          : series.front()->key.op == "latency" ? HUGE_VAL
                                                                : oversubscribed_slow_factor;
    for (Row* row : series) {
      const Metric& time = row->metrics["time"];
      row->resolved["slow"] = (time.ci ? time.ci->low : time.value.value_or(0)) > factor * usual;
      row->metrics["vs_median"] = {.value = time.value.value_or(0) / usual};
    }
  }
}

bool is_slow(const Row* row) { return text_of(row->resolved, "slow") == "true"; }

std::string verdict_of(Rows series) {
  // A link is slow only if every mode says so, for one of the measurements.
  std::map<std::pair<std::string, std::string>, double> slow;
  const auto measurement = [](const Row* row) {
    return std::tuple(row->key.op, row->key.bytes, from_of(*row), to_of(*row));
  };
  std::map<std::string, std::set<std::string>> slow_from, slow_to;
  for (const auto& modes : grouped(series, measurement)) {
    if (!std::ranges::all_of(modes, is_slow)) continue;
    const Row& row = *modes.front();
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
  const double ends = (*measured)->resolved.at("ends").number();
  if (ends < 3) return "two ends leave nothing to compare a link with";
  const char* kind = text_of((*measured)->resolved, "across_hosts") == "true" ? "host" : "rank";
  std::set<std::string> hosts;
  for (const auto* side : {&slow_from, &slow_to}) {
    for (const auto& [name, peers] : *side) {
      if (static_cast<double>(peers.size()) == ends - 1) hosts.insert(name);
    }
  }
  std::vector<std::string> parts;
  for (const std::string& host : hosts) parts.push_back(fmt::format("slow {} {}", kind, host));
  for (const auto& [link, factor] : slow) {
    if (hosts.contains(link.first) || hosts.contains(link.second)) continue;
    parts.push_back(fmt::format("slow link {} to {} ({} times the median)", link.first, link.second,
                                format_number(factor, 2)));
  }
  if (std::ranges::any_of(series, [](const Row* row) { return row->status == Status::failed; }))
    parts.emplace_back("some rounds FAILED");
  std::string verdict = parts.empty() ? "no link stands out" : join(parts, "; ");
  if (!(*measured)->resolved.contains("oversubscribed")) return verdict;
  return fmt::format("{}. Ranks share cores, so only bandwidth under 1/{} of the median counts",
                     verdict, oversubscribed_slow_factor);
}

}  // namespace

std::string suspects_among(std::span<const Row> measured) {
  std::vector<Row> rows(measured.begin(), measured.end());
  mark_slow(rows);
  std::set<std::string> suspects;
  for (const Row& row : rows) {
    if (!is_slow(&row)) continue;
    suspects.insert(fmt::format("{} {} {} {}", row.key.backend, row.key.op,
                                row.key.bytes.value_or(0), text_of(row.resolved, "pairs")));
  }
  return join(std::vector(suspects.begin(), suspects.end()), "\n");
}

void judge_links(std::vector<Row>& rows) {
  std::map<std::string, std::size_t> places;
  for (Row& row : std::exchange(rows, {})) {
    const auto [place, is_new] = places.try_emplace(row.key.text(), rows.size());
    (is_new ? rows.emplace_back() : rows[place->second]) = std::move(row);
  }
  mark_slow(rows);
  for (Row& row : rows) {
    if (row.status == Status::ok)
      row.resolved["slow"] = is_slow(&row) && text_of(row.resolved, "alone") == "true";
  }
  std::ranges::stable_sort(rows, {}, [](const Row& row) {
    const std::vector<std::string> ends = split(text_of(row.resolved, "pairs", "0:0"), ':');
    return std::tuple(row.key.op != "latency", row.key.bytes, std::stoi(ends.front()),
                      std::stoi(ends.back()));
  });
}

std::vector<std::string> findings(Rows rows) {
  std::vector<std::string> sentences;
  for (const RowSeries& series : split_series(rows))
    sentences.push_back(fmt::format("On {}: {}.", series.name, verdict_of(series.rows)));
  return sentences;
}

}  // namespace wirelap::detail::links_test
