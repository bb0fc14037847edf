#include "verdicts/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"
#include "parts/participants.hpp"

namespace wirelap {
namespace {

Known known(bool holds) { return holds ? Known::yes : Known::no; }

/// Whether the row's test has the option `name` for this case.
bool has_option(const CaseKey& key, const std::string& name, const Registry& registry) {
  const Test* test = registry.find_test(key.test);
  if (test == nullptr) return false;
  const auto axis = std::ranges::find(test->axes, name, &AnyAxis::name);
  const auto operation = std::ranges::find(test->operations, key.op, &OperationEntry::name);
  return axis != test->axes.end() &&
         (axis->applies == nullptr ||
          (operation != test->operations.end() && axis->applies(key, *operation)));
}

Known matches(const Row& row, const std::string& name, const Selector& selector,
              const Registry& registry) {
  const std::string& wanted = selector.wanted;
  const CaseKey& key = row.key;
  if (name == "test") return known(key.test == wanted);
  if (name == "op") return known(key.op == wanted);
  if (name == "backend") return known(key.backend == wanted || family_of(key.backend) == wanted);
  if (name == "mode") return known(name_of(key.mode) == wanted);
  // A log's other assumed params are its program's defaults. Under a GPU's title, memory has none.
  if (name == axes::memory_kinds.name &&
      std::ranges::count(split(facts::assumed.text(row.resolved), ','), name) > 0)
    return Known::unknown;
  if (key.params.contains(name) || !selector.chosen_by_run)
    return known(lower_case(text_of(key.params, name, selector.if_absent)) == wanted);
  if (row.resolved.contains(name)) return known(lower_case(text_of(row.resolved, name)) == wanted);
  return has_option(key, name, registry) ? Known::unknown : Known::no;
}

/// Whether `count` lies in the clause's ranges for `what`, if it has any.
Known allows(const Clause& clause, const char* what, std::optional<std::uint64_t> count) {
  const auto found = clause.counts.find(what);
  if (found == clause.counts.end()) return Known::yes;
  if (!count) return Known::unknown;
  return known(std::ranges::any_of(found->second, [&](auto& own) { return own.holds(*count); }));
}

Extent extent_of_ranks(std::span<const int> ranks, const Placement& placement) {
  Extent extent{ranks.size(), std::vector<std::uint64_t>(placement.hosts.size())};
  for (const int rank : ranks)
    ++extent.ranks_by_host.at(
        static_cast<std::size_t>(placement.host_of.at(static_cast<std::size_t>(rank))));
  std::erase(extent.ranks_by_host, 0U);
  return extent;
}

std::optional<Participants> participants_of(const Row& row, const Placement& placement,
                                            const Registry& registry) {
  const Test* test = registry.find_test(row.key.test);
  if (test != nullptr && test->participants) return test->participants(registry, row, placement);
  // A test of another program that is made of wirelap's parts names its pairs.
  if (facts::across_hosts.is_in(row.resolved))
    return detail::pattern_participants(registry, row, placement);
  return Participants{detail::first_ranks(row.key.ranks), true};
}

}  // namespace

std::optional<std::uint64_t> Extent::hosts() const {
  return ranks_by_host.empty() ? std::nullopt : std::optional(ranks_by_host.size());
}

std::string Extent::text() const {
  if (ranks_by_host.empty()) return "unknown hosts";
  return fmt::format("{} on {}", counted(ranks.value_or(0), "rank"),
                     counted(ranks_by_host.size(), "host"));
}

Extent extent_of(const Placement& placement) {
  return extent_of_ranks(detail::first_ranks(placement.ranks()), placement);
}

Extent extent_of(const Row& row, const Placement& placement, const Registry& registry,
                 bool counts_all_groups) {
  constexpr int most_ranks = 1 << 24;
  if (row.key.ranks <= 0 || row.key.ranks > most_ranks) return {};
  if (placement.ranks() < row.key.ranks) {
    Placement anywhere;
    anywhere.host_of.resize(static_cast<std::size_t>(row.key.ranks));
    anywhere.hosts = {""};
    return {extent_of(row, anywhere, registry, counts_all_groups).ranks};
  }
  const std::optional<Participants> who = participants_of(row, placement, registry);
  if (!who) return {};
  Extent extent = extent_of_ranks(
      counts_all_groups || who->smallest_group.empty() ? who->ranks : who->smallest_group,
      placement);
  extent.across_hosts = who->across_hosts && extent.ranks_by_host.size() > 1 &&
                        facts::across_hosts.find(row.resolved) != false;
  return extent;
}

bool is_of_variant(const Launches& job, const std::string& variant) {
  // The launches of a campaign without variants go by the folder that they were put into.
  return variant == lower_case(job.variant) ||
         (job.variant == "default" && variant == lower_case(job.home.filename().string()));
}

bool covers_job(const Clause& clause, const Launches& job) {
  return (!clause.job || clause.job == lower_case(job.job)) &&
         (!clause.variant || is_of_variant(job, *clause.variant));
}

Known covers_series(const Clause& clause, const Row& row, const Registry& registry) {
  if (const Test* test = row.key.params.empty() ? nullptr : registry.find_test(row.key.test)) {
    for (const AnyAxis& axis : test->axes) {
      if (axis.is_hypothetical && row.key.params.contains(axis.name) &&
          !clause.selects.contains(axis.name))
        return Known::no;
    }
  }
  Known all = Known::yes;
  for (const auto& [name, selector] : clause.selects)
    all = std::min(all, matches(row, name, selector, registry));
  return all;
}

bool covers_size(const Clause& clause, const CaseKey& key) {
  return allows(clause, "bytes", key.bytes) == Known::yes;
}

bool asks_for_extent(const Clause& clause) {
  return clause.across_hosts || clause.counts.size() > clause.counts.count("bytes");
}

Known covers_extent(const Clause& clause, const Extent& extent) {
  Known all =
      std::min(allows(clause, "ranks", extent.ranks), allows(clause, "hosts", extent.hosts()));
  if (extent.ranks_by_host.empty()) all = std::min(all, allows(clause, "ranks_per_host", {}));
  for (const std::uint64_t ranks : extent.ranks_by_host)
    all = std::min(all, allows(clause, "ranks_per_host", ranks));
  // A clause that rules out one host wants traffic between hosts, unless it sets `across_hosts`.
  std::optional<bool> wanted = clause.across_hosts;
  if (!wanted && allows(clause, "hosts", 1) == Known::no) wanted = true;
  if (!wanted) return all;
  return std::min(all, extent.across_hosts ? known(extent.across_hosts == wanted) : Known::unknown);
}

}  // namespace wirelap
