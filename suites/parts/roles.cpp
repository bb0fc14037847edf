#include <fmt/format.h>
#include <fmt/ranges.h>

#include <wirelap/portable/parts.hpp>
#include <wirelap/suites/facts.hpp>
#include <wirelap/suites/parts/roles.hpp>

#include "parts/groups.hpp"
#include "parts/participants.hpp"
#include "results/many_ranks.hpp"

namespace wirelap::detail {

Site site_of(const Case& planned) {
  const std::optional<std::uint64_t> largest = largest_group.find(planned);
  return site_of(planned, 0, largest ? static_cast<int>(*largest) : planned.key.ranks);
}

Site site_of(const Case& planned, int rank, int ranks) {
  return {.rank = rank,
          .ranks = ranks,
          .bytes = planned.key.bytes.value_or(0),
          .type = axes::type.of(planned),
          .completion = axes::rma_sync.of(planned) == RmaSync::flush_local
                            ? Completion::local
                            : axes::completion.of(planned),
          .partitions = static_cast<int>(axes::partitions.of(planned)),
          .grid = {rank, ranks, axes::dims.of(planned)},
          .reduction = axes::reduction.of(planned)};
}

Roles::Roles(const Case& planned, const Job& job, bool both_ways)
    : site(site_of(planned, job.rank(), planned.key.ranks)) {
  pair_up(planned, job.placement(), both_ways);
}

Roles::Roles(const Case& planned, const Job& job, const OperationInfo& info, bool both_ways)
    : site(site_of(planned, job.rank(), planned.key.ranks)) {
  if (info.shape == Shape::collective) {
    join_collective(planned, job, info);
    return;
  }
  pair_up(planned, job.placement(), both_ways || info.shape == Shape::mutual);
  const RmaSync sync = axes::rma_sync.of(planned);
  issues = site.origin || sync == RmaSync::fence || (sync == RmaSync::pscw && site.target);
  target_is_passive = info.shape == Shape::one_sided && !is_active(sync);
}

void Roles::pair_up(const Case& planned, const Placement& placement, bool both_ways) {
  std::optional<axes::Pairs> chosen = axes::pairs.find(planned);
  if (!chosen) chosen = default_pairs(placement);
  axes::Pairs::check(*chosen, site.ranks);
  pairs = static_cast<int>(chosen->list.size());
  directions = both_ways ? 2 : 1;
  std::vector<bool> paired(placement.host_of.size());
  int across_hosts = 0;
  for (const auto [origin, target] : chosen->list) {
    for (const int rank : {origin, target}) paired[static_cast<std::size_t>(rank)] = true;
    across_hosts += placement.on_one_host(origin, target) ? 0 : 1;
    if (site.rank != origin && site.rank != target) continue;
    leads = site.rank == origin;
    site.peer = leads ? target : origin;
    issues = site.origin = both_ways || leads;
    site.target = both_ways || !leads;
  }
  const MemoryKinds kinds = planned.demands.abilities.buffers;
  memory = leads ? kinds.origin : kinds.target;
  std::vector<std::size_t> idle_ranks;
  for (std::size_t rank = 0; rank < paired.size(); ++rank) {
    if (!paired[rank]) idle_ranks.push_back(rank);
  }
  // Never shorten a list of pairs that a test chose: no param has them, so only this fact does.
  const bool are_too_many_to_list =
      2 * pairs > most_ranks_listed && !axes::pairs.find(planned.settings);
  if (are_too_many_to_list) chosen->list.resize(2);
  facts::pairs.set(resolved_,
                   chosen->stored().text() +
                       (are_too_many_to_list ? fmt::format(" and {} more", pairs - 2) : ""));
  facts::across_hosts.set(resolved_, across_hosts == pairs);
  if (!idle_ranks.empty())
    facts::idle_ranks.set(resolved_, fmt::format("{}", fmt::join(idle_ranks, ",")));
  if (across_hosts > 0 && across_hosts < pairs) {
    warnings_.push_back(fmt::format(
        "only {} of {} pairs span hosts; place ranks evenly, or choose them with --pairs",
        across_hosts, pairs));
  }
}

void Roles::join_collective(const Case& planned, const Job& job, const OperationInfo& info) {
  memory = planned.demands.abilities.buffers.of_rank(job.rank(), job.size());
  bool takes_part = true;
  if (const std::optional<axes::Groups> groups = axes::groups.find(planned)) {
    const Grouping grouping(*groups, job.placement());
    // The ranks that idle form one more team, which does nothing.
    takes_part = grouping.group_of(job.rank()) != Grouping::none;
    group = takes_part ? grouping.group_of(job.rank()) : static_cast<int>(grouping.sizes.size());
    site = takes_part ? site_of(planned, grouping.place_of(job.rank()), grouping.size_of(*group))
                      : site_of(planned);
    meets_in_group = groups->is_exact();
  }
  const axes::Root root = axes::root.of(planned);
  site.origin = takes_part && (!info.rooted || root.rotates || site.rank == root.rank);
  site.target = issues = takes_part;
  if (info.gridded) {
    const Torus grid = site_of(planned).grid;
    facts::grid.set(resolved_, fmt::format("{}", fmt::join(grid.extents(), "x")));
    facts::neighbors.set(resolved_, grid.neighbors().size());
  }
  for (int rank = 0; info.spread && rank < site.ranks; ++rank) {
    block_sizes_.push_back(static_cast<int>(site.bytes));
    block_offsets_.push_back(rank * block_sizes_.back());
  }
  site.blocks = {block_sizes_, block_offsets_};
  const EvenParts elements{{.size = site.bytes / size_of(site.type)}, site.ranks};
  for (int rank = 0; info.shares_out && rank < site.ranks; ++rank)
    counts_.push_back(static_cast<int>(elements.start(rank + 1) - elements.start(rank)));
  site.counts = counts_;
}

void Roles::describe(CaseTraits& traits) const {
  if (site.peer != Site::nobody) traits.peer = site.peer;
  traits.resolved.insert(resolved_.begin(), resolved_.end());
  traits.warnings.insert(traits.warnings.end(), warnings_.begin(), warnings_.end());
}

}  // namespace wirelap::detail
