#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <wirelap/transport/pages.hpp>

#include "pattern_choices.hpp"
#include "settings.hpp"
#include "tests.hpp"
#include "text/words.hpp"

namespace wirelap {
namespace {

using detail::OperationRecord;

void estimate_memory(Case& planned, const OperationRecord& operation, std::size_t window) {
  const auto bytes_for = [&](bool origin, bool target) {
    Site site = site_of(planned.key);
    site.origin = origin;
    site.target = target;
    // In mebibytes where it must be, so that no product of a size and the ranks overflows.
    const std::size_t scale = site.bytes >> 40 != 0 ? std::size_t{1} << 20 : 1;
    site.bytes /= scale;
    const Layout layout = operation.layout(site);
    double total = 0;
    for (const std::size_t part : {layout.out, layout.in, layout.fetched,
                                   planned.variant == "portable" ? layout.scratch : 0}) {
      total += static_cast<double>(round_up(part, slot_alignment));
    }
    return total * static_cast<double>(scale) * static_cast<double>(window);
  };
  const OperationInfo& info = operation.info;
  const Fields& params = planned.key.params;
  const bool one_root = info.rooted && text_of(params, "root") != "rotate";
  const bool one_way = !params.contains("bidirectional") &&
                       (info.shape == Shape::one_sided ||
                        (info.shape == Shape::message && planned.key.test != "latency"));
  planned.memory = one_way ? std::max(bytes_for(true, false), bytes_for(false, true))
                           : bytes_for(!one_root, true);
  planned.root_memory = one_root ? bytes_for(true, true) - planned.memory : 0;
  // The slots themselves, and the records of the operations in flight.
  planned.memory += 1024 * static_cast<double>(window);
}

bool has_variant(const Registry& registry, Case planned, const std::string& variant) {
  planned.variant = variant;
  return registry.find_kernel(planned) != nullptr;
}

/// Why the back end cannot do what only some MPIs have calls for, or nothing.
std::string without_calls(const Registry& registry, const Case& planned,
                          const OperationInfo& info) {
  const CaseKey& key = planned.key;
  for (const char* option : {"rma-sync", "rma-memory"}) {
    if (key.params.contains(option) && !has_variant(registry, planned, "epochs"))
      return fmt::format("--{} is a choice of MPI's windows, and {} has none", option, key.backend);
  }
  if (!key.params.contains("persistent") && !info.partitioned) return "";
  if (has_variant(registry, planned, planned.variant)) return "";
  return fmt::format(
      "{} has no {}{}", key.backend,
      info.partitioned ? "partitioned sends" : "persistent " + key.op,
      key.backend == "mpi" ? " in this version, or none that works; Open MPI 5 has" : "");
}

/// Why the operation cannot move `model`'s bytes, or nothing.
std::string misfit(const Case& model, const OperationInfo& info, const PatternChoices& choices) {
  const std::size_t bytes = model.key.bytes.value_or(0);
  const std::size_t element = size_of(type_of(model.key.params));
  if (info.typed && bytes % element != 0) {
    return fmt::format("the size is no whole number of {} elements of {} bytes",
                       choices.type_for(info), element);
  }
  if (info.partitioned && (bytes == 0 || bytes % choices.partitions != 0)) {
    return fmt::format("the size does not make {} equal partitions", choices.partitions);
  }
  if (info.integral && !choices.type_for(info).starts_with("int")) {
    return model.key.op + " takes only --type int32 or int64";
  }
  return "";
}

/// Decides whether a back end runs this variant. `--algorithm` identifies a case only where the
/// back end has both.
bool takes_variant(Case& planned, const Registry& registry, const PatternChoices& choices) {
  const auto has = [&](const char* variant) { return has_variant(registry, planned, variant); };
  if (planned.key.params.contains("persistent") || planned.key.params.contains("rma-sync")) {
    return planned.variant != "portable";
  }
  const bool only_native = choices.asks_for("native") && !choices.asks_for("portable");
  if (!has("portable")) return planned.variant.empty();
  if (!has("")) {
    if (only_native && planned.skip.empty()) {
      planned.skip = fmt::format("{} has no native {}; leave out --algorithm for the portable one",
                                 planned.key.backend, planned.key.op);
    }
    return !planned.variant.empty();
  }
  if (planned.variant.empty()) return choices.algorithms.empty() || choices.asks_for("native");
  planned.key.params["algorithm"] = "portable";
  return choices.asks_for("portable");
}

}  // namespace

std::vector<Group> plan_pattern(
    const PlanRequest& request, const Variations& variations,
    const std::function<std::size_t(const CaseKey&, const OperationRecord&)>& window) {
  const PatternChoices choices(request);
  std::vector<Group> groups;
  for (const OperationEntry* entry : request.operations) {
    const OperationRecord& operation = *std::any_cast<const OperationRecord*>(entry->details);
    const OperationInfo& info = operation.info;
    for (Fields params : variations(operation)) {
      params.merge(choices.params_for(info));
      const std::vector<Size> only{{size_of(type_of(params)), true}};
      for (const Size size : info.sized && !info.single ? choices.sizes : only) {
        Case model{.key = {.op = entry->name, .params = params}};
        if (info.sized) model.key.bytes = size.bytes;
        model.skip = misfit(model, info, choices);
        if (!model.skip.empty() && !size.named) continue;
        if (info.shape != Shape::collective && model.skip.empty()) {
          model.skip = without_two_ranks(request.placement.ranks());
        }
        std::array models{model, model};
        if (params.contains("persistent")) models[0].variant = "persistent";
        if (params.contains("rma-sync")) models[0].variant = "epochs";
        models[1].variant = "portable";
        Group& group =
            groups.emplace_back(request.group(models, needs_of(info, params), [&](Case& planned) {
              if (std::string why = without_calls(request.registry, planned, info); !why.empty())
                planned.skip = why;
              estimate_memory(planned, operation, window(planned.key, operation));
              return takes_variant(planned, request.registry, choices);
            }));
        group.compare("vs_native", [](CaseKey& key) { key.params.erase("algorithm"); });
      }
    }
  }
  return groups;
}

void note_slowest_rank(Row& row) {
  const auto time_of = [](const RankMetrics& own) { return own.metrics.at("time").value; };
  if (row.per_rank.empty()) return;
  row.resolved["slowest_rank"] = std::ranges::max_element(row.per_rank, {}, time_of)->rank;
}

std::vector<std::string> name_slowest_ranks(Rows rows) {
  std::vector<std::string> parts;
  for (const auto& series : by_series(rows)) {
    std::map<std::string, int> counts;
    for (const Row* row : series) {
      if (row->resolved.contains("slowest_rank")) ++counts[text_of(row->resolved, "slowest_rank")];
    }
    if (counts.empty()) continue;
    const auto& [rank, count] =
        *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
    parts.push_back(fmt::format("rank {} on {} ({} of {} rows)", rank, series_of(*series.front()),
                                count, series.size()));
  }
  if (parts.empty()) return {};
  return {"Slowest: " + join(parts) + "."};
}

}  // namespace wirelap
