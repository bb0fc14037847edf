#include "parts/pattern_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <wirelap/suites/facts.hpp>
#include <wirelap/transport/pages.hpp>

#include "parts/forced_algorithms.hpp"
#include "parts/groups.hpp"
#include "parts/implementations.hpp"
#include "parts/planning.hpp"
#include "plan/case_count.hpp"

namespace wirelap::detail {
namespace {

/// Returns why these values cannot go together, or an empty string.
std::string contradiction(Completion completion, RmaSync sync, bool persistent, axes::Root root) {
  if (completion == Completion::local && !is_flush(sync)) {
    return fmt::format("--rma-sync {} always completes at the target; leave out --completion local",
                       axes::rma_sync.to_stored(sync).text());
  }
  if (persistent && root.rotates)
    return "--persistent fixes a collective's root; name one with --root";
  return "";
}

/// Throws `UsageError` for options that contradict each other. If lists of values leave a valid
/// combination, the run goes ahead, and only the contradictory cases are skipped.
void refuse_contradictions(const Settings& settings) {
  const auto usual_if_listed = [&](const auto& axis) {
    const bool listed = std::ranges::count(settings.stored(axis), Settings().stored(axis)[0]) > 0;
    return listed ? Settings().value(axis) : settings.value(axis);
  };
  const std::vector<axes::Root> roots = settings.values(axes::root);
  const bool persistent = usual_if_listed(axes::persistent);
  const std::string why =
      contradiction(usual_if_listed(axes::completion), usual_if_listed(axes::rma_sync), persistent,
                    std::ranges::min(roots, {}, &axes::Root::rotates));
  if (!why.empty()) throw UsageError(why);
  if (persistent && asks_for(settings, axes::Algorithm::portable))
    throw UsageError(persistent_is_native);
}

/// Returns why the operation cannot move the case's bytes, or an empty string.
std::string size_misfit(const Case& planned, const OperationInfo& info) {
  const std::size_t bytes = planned.key.bytes.value_or(0);
  const ElementType type = axes::type.of(planned);
  const std::size_t partitions = axes::partitions.of(planned);
  if (info.typed && bytes % size_of(type) != 0) {
    return fmt::format("the size is no whole number of {} elements of {} bytes",
                       axes::type.to_stored(type).text(), size_of(type));
  }
  if (info.partitioned && (bytes == 0 || bytes % partitions != 0))
    return fmt::format("the size does not make {} equal partitions", partitions);
  if (info.integral && !is_integer(type))
    return planned.key.op + " takes only --type int32 or int64, or int8";
  return "";
}

/// Returns why the case cannot have the buffers that it asks for, or an empty string.
std::string buffer_misfit(const Case& planned, const OperationInfo& info, const OperationUse& use,
                          const Placement& placement) {
  const ElementType type = axes::type.of(planned);
  if (info.typed && axes::align.of(planned) < size_of(type)) {
    return fmt::format("{} elements need --align {} or more", axes::type.to_stored(type).text(),
                       size_of(type));
  }
  const bool is_warm = axes::cache.of(planned) == axes::Cache::warm;
  if (planned.demands.abilities.buffers.has_device() && (!is_warm || axes::pages.find(planned)))
    return "--cache cold and --pages huge are only for host memory";
  if (axes::verify_all.of(planned) && info.sized && (!is_warm || use.shares_buffers))
    return "--verify-all writes fresh data to a buffer for each operation; leave out --cache cold "
           "and --buffers shared";
  if (is_warm) return "";
  if (info.partitioned || axes::persistent.of(planned))
    return "a persistent request keeps its buffers; leave out --cache cold";
  const Spacing spacing = Spacing::of(planned, placement);
  if (const std::size_t bytes = planned.key.bytes.value_or(0);
      bytes > 0 && spacing.stride(bytes) > 4 * spacing.cached(bytes))
    return "--cache cold would need too much memory for buffers so far below their --align";
  if (use.shares_buffers) return "--cache cold needs --buffers distinct";
  return placement.last_cache > 0
             ? ""
             : "the hosts do not tell the size of their caches, which --cache cold needs";
}

/// Returns why the case cannot work in place or have its data checked, or an empty string.
std::string data_misfit(const Case& planned, const OperationInfo& info, const OperationUse& use) {
  const bool checks_sums = info.reduces && !axes::no_verify.of(planned);
  if (checks_sums && axes::type.of(planned) == ElementType::int8 && site_of(planned).ranks > 100)
    return "int8 cannot hold a checked result of over 100 ranks; use another --type, or "
           "--no-verify";
  if (!axes::in_place.of(planned)) return "";
  if (is_portable(planned)) return "only a library's own collectives take --in-place";
  if (axes::root.of(planned).rotates || axes::cache.of(planned) == axes::Cache::cold)
    return "--in-place needs the same root and buffers each time; leave out --root rotate and "
           "--cache cold";
  return checks_sums && use.repeats > 1
             ? "this test reduces the same buffer repeatedly, so --in-place needs --no-verify"
             : "";
}

/// Returns why no back end can run a case that has passed `size_misfit`, or an empty reason.
Reason other_obstacle(const Case& planned, const OperationInfo& info) {
  const CaseKey& key = planned.key;
  if (key.ranks < 2) return without_two_ranks(key.ranks);
  if (info.spread && std::cmp_greater(key.bytes.value_or(0), INT_MAX / site_of(planned).ranks))
    return {fmt::format("{} takes offsets of at most {} bytes", key.op, INT_MAX),
            ReasonCode::too_large};
  return contradiction(axes::completion.of(key), axes::rma_sync.of(key), axes::persistent.of(key),
                       axes::root.of(key));
}

/// Adds an estimate of the bytes that the case needs on one rank to `planned`.
void add_memory(Case& planned, const OperationRecord& operation, const OperationUse& use,
                const Spacing& spacing) {
  const auto bytes_for = [&](bool origin, bool target) {
    Site site = site_of(planned);
    site.origin = origin;
    site.target = target;
    // Count a huge size in mebibytes, so that its product with the ranks cannot overflow.
    const std::size_t scale = site.bytes >> 40 != 0 ? std::size_t{1} << 20 : 1;
    site.bytes /= scale;
    const Layout layout = operation.layout(site);
    double total = 0;
    for (const std::size_t part :
         {layout.out, layout.in, layout.fetched, is_portable(planned) ? layout.scratch : 0}) {
      if (part == 0) continue;
      total += static_cast<double>(spacing.stride(part)) * static_cast<double>(scale) *
               static_cast<double>(spacing.places(part, use.buffers()));
    }
    return total;
  };
  const OperationInfo& info = operation.info;
  const bool one_root =
      info.rooted && !axes::root.of(planned).rotates && !axes::groups.find(planned);
  const bool one_way =
      !use.both_ways && (info.shape == Shape::one_sided || info.shape == Shape::message);
  const double each = one_way ? std::max(bytes_for(true, false), bytes_for(false, true))
                              : bytes_for(!one_root, true);
  planned.root_memory = one_root ? bytes_for(true, true) - each : 0;
  // Allow 1 KiB for each slot itself and the record of its operation in flight.
  planned.memory += each + 1024 * static_cast<double>(use.in_flight);
  planned.memory += static_cast<double>(spacing.cold_bytes);
  if (axes::align.find(planned)) planned.memory += 4 * static_cast<double>(spacing.boundary());
}

Group group_of(const PlanRequest& request, const PatternInfo& pattern, const RefineCase& refine,
               const OperationRecord& operation, Case model) {
  const std::string why_no_groups = plan_rank_groups(model, request.placement);
  if (model.skip.empty()) model.skip = other_obstacle(model, operation.info);
  if (model.skip.empty()) model.skip = why_no_groups;
  if (!request.sampling.verify) axes::no_verify.pass_to(model, true);
  model.demands = demands_of(model, operation.info);
  const auto takes = [&](Case& planned) {
    return takes_candidate(planned, operation.info, request);
  };
  const auto complete = [&](Case& planned) {
    if (refine) refine(planned, operation);
    const OperationUse use = pattern.use(planned, operation, is_portable(planned), {});
    if (planned.skip.empty())
      planned.skip = buffer_misfit(planned, operation.info, use, request.placement);
    if (planned.skip.empty()) planned.skip = data_misfit(planned, operation.info, use);
    add_memory(planned, operation, use, Spacing::of(planned, request.placement));
  };
  Group group = request.group(candidates(model, request), complete, takes);
  group.compare("vs_native", [](CaseKey& key) {
    for (const char* name : axes::of_algorithms) key.params.erase(name);
  });
  return group;
}

}  // namespace

std::vector<AnyAxis> pattern_axes(const std::vector<AnyAxis>& own) {
  std::vector<AnyAxis> all = axes::with_sampling(
      {axes::sizes,         axes::pairs,      axes::completion, axes::type,         axes::reduction,
       axes::root,          axes::in_place,   axes::groups,     axes::algorithm,    axes::dims,
       axes::persistent,    axes::partitions, axes::rma_sync,   axes::rma_memory,   axes::rma_start,
       axes::cache,         axes::pages,      axes::align,      axes::memory_kinds, axes::device,
       axes::mpi_algorithm, axes::mpi_segment});
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

std::vector<AnyFact> pattern_facts(std::vector<AnyFact> own) {
  own.insert(own.end(), {facts::align, facts::pages});
  return own;
}

std::map<std::string, std::string> pattern_units(std::map<std::string, std::string> own) {
  own.insert({{"vs_native", "1"}, {"bus_bandwidth", "B/s"}, {"fastest_group_time", "s"}});
  return own;
}

std::vector<Group> plan_pattern(const PlanRequest& request, const PatternInfo& pattern,
                                const RefineCase& refine) {
  refuse_contradictions(request.settings);
  refuse_unknown_algorithms(request);
  const std::vector<Size> sizes = chosen_sizes(request.settings);
  std::vector<Group> groups;
  for (const OperationEntry* entry : request.operations) {
    if (record_in(*entry) == nullptr) throw Error("add '" + entry->name + "' with add_operation");
    const OperationRecord& operation = *record_in(*entry);
    const OperationInfo& info = operation.info;
    const std::vector<Case> models = request.cases(*entry);
    if (info.sized && !info.single)
      CaseCount::expect(models.size() * sizes.size(), request.placement.ranks());
    for (Case model : models) {
      const std::vector<Size> one_element{{size_of(axes::type.of(model)), true}};
      for (const Size size : info.sized && !info.single ? sizes : one_element) {
        if (info.sized) model.key.bytes = size.bytes;
        model.skip = size_misfit(model, info);
        // A size that does not fit is left out if it is from a range, and is a skipped row if
        // named.
        if (model.skip.empty() || size.named)
          groups.push_back(group_of(request, pattern, refine, operation, model));
      }
    }
  }
  return groups;
}

}  // namespace wirelap::detail
