// The findings of links: which hosts, NICs or links are slow.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <wirelap/text/units.hpp>

#include "base/grouped.hpp"
#include "base/words.hpp"
#include "facts.hpp"
#include "plan/row_series.hpp"
#include "test.hpp"

namespace wirelap::detail::links_test {
namespace {

bool is_slow(const Row* row) {
  return facts::slow.holds(row->resolved) && !facts::rare.holds(row->resolved);
}

std::string verdict_of(Rows series) {
  // Each slow link's time over the median. All modes must find it slow, at one operation and size.
  std::map<std::pair<std::string, std::string>, double> slow;
  const auto measurement = [](const Row* row) {
    return std::tuple(row->key.op, row->key.bytes, from_of(*row), to_of(*row));
  };
  // The peers of each end, keyed by the end's name and by whether it is the sender.
  std::map<std::pair<std::string, bool>, std::set<std::string>> peers, slow_peers;
  for (const auto& modes : grouped(series, measurement)) {
    const Row& row = *modes.front();
    const auto add_to = [&](auto& by_end) {
      for (const bool forth : {true, row.key.op != "latency"}) {
        by_end[{from_of(row), forth}].insert(to_of(row));
        by_end[{to_of(row), !forth}].insert(from_of(row));
      }
    };
    add_to(peers);
    if (!std::ranges::all_of(modes, is_slow)) continue;
    add_to(slow_peers);
    double& factor = slow[{from_of(row), to_of(row)}];
    factor = std::max(factor, row.value("vs_median").value_or(0));
  }
  const auto measured =
      std::ranges::find_if(series, [](const Row* row) { return facts::ends.is_in(row->resolved); });
  if (measured == series.end()) {
    const bool has_times =
        std::ranges::any_of(series, [](const Row* row) { return row->status == Status::ok; });
    return has_times ? "these rows are of whole rounds, so there is no verdict"
                     : "nothing was measured";
  }
  if (!facts::slow.is_in((*measured)->resolved))
    return "the run did not finish, so there is no verdict";
  if (facts::ends.find((*measured)->resolved) < 3U && facts::rails.find((*measured)->resolved) < 2U)
    return "two ends leave nothing to compare a link with";
  const bool across_hosts = facts::across_hosts.holds((*measured)->resolved);
  const bool by_nic = axes::link_map.of(**measured) == LinkMap::nic;
  const char* kind = by_nic ? "NIC" : across_hosts ? "host" : "rank";
  std::set<std::string> hosts;
  for (const auto& [end, own] : slow_peers) {
    if (own.size() > 1 && own == peers[end]) hosts.insert(end.first);
  }
  std::vector<std::string> parts;
  for (const std::string& host : hosts) parts.push_back(fmt::format("slow {} {}", kind, host));
  for (const auto& [link, factor] : slow) {
    if (hosts.contains(link.first) || hosts.contains(link.second)) continue;
    parts.push_back(fmt::format(
        "slow link {} to {} ({} times the median{})", link.first, link.second,
        format_number(factor, 2),
        peers[{link.first, true}].size() > 1 ? "" : "; a third host would tell which end it is"));
  }
  if (std::ranges::any_of(series, [](const Row* row) { return row->status == Status::failed; }))
    parts.emplace_back("some rounds FAILED");
  return parts.empty() ? "no link stands out" : join(parts, "; ");
}

}  // namespace

std::vector<std::string> findings(Rows rows) {
  std::vector<std::string> sentences;
  for (const RowSeries& series : split_series(rows))
    sentences.push_back(fmt::format("On {}: {}.", series.name, verdict_of(series.rows)));
  return sentences;
}

}  // namespace wirelap::detail::links_test
