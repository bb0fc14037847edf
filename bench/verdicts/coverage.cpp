#include "verdicts/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <wirelap/results/facts.hpp>

#include "base/grouped.hpp"
#include "base/words.hpp"

namespace wirelap {
namespace {

bool matches(const Row& row, const std::string& name, const Selector& selector) {
  const std::string& wanted = selector.wanted;
  const CaseKey& key = row.key;
  if (name == "test") return key.test == wanted;
  if (name == "op") return key.op == wanted;
  if (name == "backend") return key.backend == wanted || family_of(key.backend) == wanted;
  if (name == "mode") return name_of(key.mode) == wanted;
  const std::string otherwise =
      selector.chosen_by_run ? text_of(row.resolved, name) : selector.if_absent;
  return lower_case(text_of(key.params, name, otherwise)) == wanted;
}

/// Whether `count` lies in the clause's ranges for `what`, if it has any. An unknown one does not.
bool allows(const Clause& clause, const char* what, std::optional<std::uint64_t> count) {
  const auto found = clause.counts.find(what);
  if (found == clause.counts.end()) return true;
  return count && std::ranges::any_of(found->second, [&](auto& own) { return own.holds(*count); });
}

}  // namespace

RanksByHost ranks_by_host(const Context& context) {
  RanksByHost hosts;
  if (facts::run::mixed_hosts.holds(context.run)) return hosts;
  for (const auto& host : grouped(context.ranks, [](const Place& place) { return place.host; }))
    hosts.push_back(host.size());
  return hosts;
}

std::string describe_hosts(const RanksByHost& hosts) {
  if (hosts.empty()) return "unknown hosts";
  return fmt::format("{} on {}", counted(std::reduce(hosts.begin(), hosts.end()), "rank"),
                     counted(hosts.size(), "host"));
}

bool covers_job(const Clause& clause, const Launches& job) {
  return (!clause.job || clause.job == lower_case(job.job)) &&
         (!clause.variant || clause.variant == lower_case(job.variant));
}

bool covers_case(const Clause& clause, const Row& row) {
  const auto holds = [&](const auto& wanted) { return matches(row, wanted.first, wanted.second); };
  const auto ranks = row.key.ranks > 0 ? std::optional(row.key.ranks) : std::nullopt;
  return allows(clause, "bytes", row.key.bytes) && allows(clause, "ranks", ranks) &&
         std::ranges::all_of(clause.selects, holds);
}

bool covers_placement(const Clause& clause, const Row& row, const RanksByHost& hosts) {
  if (hosts.empty()) {
    return allows(clause, "hosts", {}) && allows(clause, "ranks_per_host", {}) &&
           !clause.across_hosts;
  }
  // A row of pairs records whether every pair spans two hosts. In other rows all ranks take part.
  const bool across = hosts.size() > 1 && (!facts::across_hosts.is_in(row.resolved) ||
                                           facts::across_hosts.holds(row.resolved));
  const auto fits = [&](std::uint64_t ranks) { return allows(clause, "ranks_per_host", ranks); };
  // A clause that rules out one host wants traffic between hosts, unless it sets `across_hosts`.
  const bool wants_across = clause.across_hosts.value_or(across || !allows(clause, "hosts", 1));
  return allows(clause, "hosts", hosts.size()) && std::ranges::all_of(hosts, fits) &&
         wants_across == across;
}

}  // namespace wirelap
