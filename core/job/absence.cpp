#include "job/absence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/words.hpp"

namespace wirelap {
namespace {

/// "h2 no longer answers", or "h2, h3 no longer answer". A long list is cut, and counted.
std::string no_longer_answer(std::vector<std::string> names) {
  constexpr std::size_t most_named = 32;
  const std::size_t count = names.size();
  names.resize(std::min(count, most_named));
  return fmt::format("{}{} no longer answer{}", join(names),
                     count > most_named ? fmt::format(" and {} more", count - most_named) : "",
                     count == 1 ? "s" : "");
}

}  // namespace

Absentees describe_absence(std::span<const Presence> by_rank, const Placement& placement,
                           int caller) {
  // A host is present as far as any of its ranks is.
  std::vector<const Presence*> by_host(placement.hosts.size());
  for (std::size_t rank = 0; rank < by_rank.size(); ++rank) {
    const Presence& own = by_rank[rank];
    const Presence*& best = by_host[static_cast<std::size_t>(placement.host_of[rank])];
    if (own.answers && (best == nullptr || own.silent_on.size() < best->silent_on.size()))
      best = &own;
  }
  const auto home = static_cast<std::size_t>(placement.host_of[static_cast<std::size_t>(caller)]);
  std::vector<std::string> findings;
  std::set<std::string> lost;
  std::map<std::string, std::vector<std::string>> hosts_by_place;  // "" or " on eth1".
  for (std::size_t host = 0; host < by_host.size(); ++host) {
    const std::string& name = placement.hosts[host];
    if (by_host[host] == nullptr) {
      hosts_by_place[""].push_back(name);
    } else if (!by_host[host]->links_down.empty()) {
      findings.push_back(
          fmt::format("the link of {} went down on {}", join(by_host[host]->links_down), name));
      lost.insert(name);
    } else if (by_host[home]->links_down.empty()) {
      for (const std::string& on : by_host[host]->silent_on)
        hosts_by_place[" on " + on].push_back(name);
    }
  }
  for (const auto& [place, hosts] : hosts_by_place) {
    if (hosts.size() > 1 && hosts.size() + 1 == by_host.size()) {
      findings.push_back(
          fmt::format("{} is cut off from all other hosts{}", placement.hosts[home], place));
      lost.insert(placement.hosts[home]);
    } else {
      findings.push_back(no_longer_answer(hosts) + place);
      lost.insert(hosts.begin(), hosts.end());
    }
  }
  std::vector<std::string> ranks;
  for (int rank = 0; rank < placement.ranks(); ++rank) {
    const auto index = static_cast<std::size_t>(rank);
    if (by_rank[index].answers || !by_host[static_cast<std::size_t>(placement.host_of[index])])
      continue;
    ranks.push_back(placement.name_of(rank));
    lost.insert(placement.host_name(rank));
  }
  if (!ranks.empty()) findings.push_back(no_longer_answer(ranks));
  return {join(findings, "; "), {lost.begin(), lost.end()}};
}

}  // namespace wirelap
