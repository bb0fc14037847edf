// The findings of links: which hosts, NICs or links are slow. They rest on the rows' facts alone,
// so that saved results and medians have them too.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <wirelap/results/statistics.hpp>
#include <wirelap/text/units.hpp>

#include "base/grouped.hpp"
#include "base/words.hpp"
#include "facts.hpp"
#include "plan/row_series.hpp"
#include "test.hpp"

namespace wirelap::detail::links_test {
namespace {

constexpr std::size_t most_links_named = 8;
constexpr std::size_t most_groups_named = 4;

/// One link at one operation and size. All of its modes must agree.
struct Finding {
  explicit Finding(const std::vector<const Row*>& modes)
      : row(modes.front()), from(from_of(*row)), to(to_of(*row)) {
    for (const Row* own : modes) {
      is_slow = is_slow && facts::slow.holds(own->resolved);
      is_far = is_far && facts::far.holds(own->resolved);
    }
  }

  const Row* row;
  std::string from;
  std::string to;
  bool is_slow = true;
  bool is_far = true;
};

/// A host, NIC or rank is slow if all its links in one direction are, and not only those with
/// others that are. It takes two links to tell an end from a link.
std::set<std::string> slow_ends_among(std::span<const Finding> links) {
  using End = std::pair<std::string, bool>;  // Its name, and whether it receives.
  std::map<End, std::vector<End>> peers;
  std::set<End> sound;
  for (const Finding& link : links) {
    const End from{link.from, false};
    const End to{link.to, link.row->key.op != "latency"};
    peers[from].push_back(to);
    peers[to].push_back(from);
    if (!link.is_slow) sound.insert({from, to});
  }
  std::set<std::string> slow;
  for (const auto& [end, others] : peers) {
    if (!sound.contains(end) && others.size() > 1 &&
        std::ranges::any_of(others, [&](const End& other) { return sound.contains(other); }))
      slow.insert(end.first);
  }
  return slow;
}

/// The sets of ends that near links join, such as "h1, h2, h3". Empty unless all pairs were
/// measured.
std::vector<std::string> groups_among(std::span<const Finding> links) {
  if (facts::rounds.is_in(links.front().row->resolved)) return {};
  std::map<std::string, std::size_t> group_of;
  std::vector<std::string> ends;
  for (const Finding& link : links) {
    for (const std::string& end : {link.from, link.to}) {
      if (!link.is_slow && group_of.try_emplace(end, ends.size()).second) ends.push_back(end);
    }
    if (link.is_slow || link.is_far) continue;
    const std::size_t kept = group_of[link.from];
    const std::size_t joining = group_of[link.to];
    if (kept == joining) continue;
    for (auto& [end, group] : group_of) group = group == joining ? kept : group;
  }
  std::ranges::sort(ends, {}, [](const std::string& end) { return std::pair(end.size(), end); });
  std::vector<std::string> groups;
  for (const auto& members : grouped(ends, [&](const std::string& end) { return group_of[end]; }))
    groups.push_back(members.size() > 4
                         ? fmt::format("{} and {} more", members[0], members.size() - 1)
                         : join(members));
  return groups;
}

/// Empty if no link is far.
std::string distance_among(std::span<const Finding> links, const char* kind) {
  std::vector<double> factors;
  for (const Finding& link : links) {
    if (link.is_far) factors.push_back(link.row->value("vs_best").value_or(0));
  }
  if (factors.empty()) return "";
  const std::vector<std::string> groups = groups_among(links);
  const bool are_named = groups.size() > 1 && groups.size() <= most_groups_named;
  return fmt::format("the {}s fall into {}groups by distance{}, with {} times the {} between them",
                     kind, groups.size() > 1 ? std::to_string(groups.size()) + " " : "",
                     are_named ? " (" + join(groups, " | ") + ")" : "",
                     format_number(median(factors), 2),
                     links.front().row->key.op == "latency" ? "latency" : "time for a message");
}

struct Verdict {
  std::string why_none{};
  std::vector<std::string> slow{};
  std::vector<std::string> hosts{};
  std::string distance{};
};

std::string why_no_verdict(Rows series) {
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
  return "";
}

/// As in "slow link a to b (2.0 times the best)". Rows of earlier releases have only the median.
std::string name_of_slow(const Finding& link) {
  const std::optional<double> over_best = link.row->value("vs_best");
  return fmt::format(
      "slow link {} to {} ({} times the {}{})", link.from, link.to,
      format_number(over_best.value_or(link.row->value("vs_median").value_or(0)), 2),
      over_best ? "best" : "median",
      facts::ends.find(link.row->resolved) > 2U ? "" : "; a third host would tell which end it is");
}

Verdict verdict_of(std::vector<const Row*> series) {
  Verdict verdict{why_no_verdict(series)};
  if (!verdict.why_none.empty()) return verdict;
  std::erase_if(series, [](const Row* row) {
    return !facts::ends.is_in(row->resolved) || facts::rare.holds(row->resolved);
  });
  const bool by_nic = axes::link_map.of(*series.front()) == LinkMap::nic;
  const bool across_hosts = facts::across_hosts.holds(series.front()->resolved);
  const char* kind = by_nic ? "NIC" : across_hosts ? "host" : "rank";
  std::set<std::string> ends;
  std::vector<Finding> slow;
  for (const auto& alike :
       grouped(series, [](const Row* row) { return std::pair(row->key.op, row->key.bytes); })) {
    std::vector<Finding> links;
    for (const auto& modes :
         grouped(alike, [](const Row* row) { return std::pair(from_of(*row), to_of(*row)); }))
      links.emplace_back(modes);
    ends.merge(slow_ends_among(links));
    std::ranges::copy_if(links, std::back_inserter(slow), &Finding::is_slow);
    if (std::string own = distance_among(links, kind); !own.empty()) verdict.distance = own;
  }
  for (const std::string& end : ends) {
    verdict.slow.push_back(fmt::format("slow {} {}", kind, end));
    if (across_hosts) verdict.hosts.push_back(by_nic ? end.substr(0, end.find('/')) : end);
  }
  std::map<std::pair<std::string, std::string>, const Finding*> worst;
  for (const Finding& link : slow) {
    if (ends.contains(link.from) || ends.contains(link.to)) continue;
    const Finding*& so_far = worst.try_emplace({link.from, link.to}, &link).first->second;
    if (link.row->value("vs_median") > so_far->row->value("vs_median")) so_far = &link;
  }
  for (std::size_t named = 0; const auto& [pair, link] : worst) {
    if (named++ < most_links_named) verdict.slow.push_back(name_of_slow(*link));
  }
  if (worst.size() > most_links_named)
    verdict.slow.push_back(counted(worst.size() - most_links_named, "more slow link"));
  return verdict;
}

std::string sentence_on(const std::vector<const Row*>& series) {
  const Verdict verdict = verdict_of(series);
  if (!verdict.why_none.empty()) return verdict.why_none;
  std::vector<std::string> parts = verdict.slow;
  if (!verdict.distance.empty()) parts.push_back(verdict.distance);
  if (std::ranges::any_of(series, [](const Row* row) { return row->status == Status::failed; })) {
    parts.emplace_back("some rounds FAILED");
  } else if (verdict.slow.empty()) {
    parts.emplace_back(parts.empty() ? "no link stands out" : "otherwise no link stands out");
  }
  return join(parts, "; ");
}

}  // namespace

std::vector<std::string> findings(Rows rows) {
  std::vector<std::string> sentences;
  for (const RowSeries& series : split_series(rows))
    sentences.push_back(fmt::format("On {}: {}.", series.name, sentence_on(series.rows)));
  return sentences;
}

Screening screening_of(std::span<const Row> rows) {
  std::vector<const Row*> links;
  for (const Row& row : rows) {
    if (row.key.test == Entry::name && facts::ends.is_in(row.resolved)) links.push_back(&row);
  }
  const auto series_of = [](const Row* row) {
    CaseKey key = row->key;
    axes::link_from.clear(key);
    axes::link_to.clear(key);
    return key.backend + to_text(key.params);
  };
  Screening screening;
  std::set<std::string> hosts;
  for (const std::vector<const Row*>& series : grouped(links, series_of)) {
    const Verdict verdict = verdict_of(series);
    screening.has_verdict = screening.has_verdict || verdict.why_none.empty();
    for (const std::string& text : verdict.slow) add_once(screening.slow, text);
    hosts.insert(verdict.hosts.begin(), verdict.hosts.end());
  }
  screening.hosts = {hosts.begin(), hosts.end()};
  return screening;
}

}  // namespace wirelap::detail::links_test
