#include "verdicts/paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <wirelap/results/facts.hpp>
#include <wirelap/text/units.hpp>

#include "base/words.hpp"
#include "plan/selection.hpp"
#include "results/routes.hpp"

namespace wirelap {
namespace {

/// Whether `other` is `own`'s case on another back end, which may have more params.
bool is_twin(const CaseKey& own, const CaseKey& other) {
  return other.mode == own.mode && other.bytes == own.bytes && other.op == own.op &&
         std::ranges::all_of(own.params, [&](const auto& param) {
           return other.params.contains(param.first) &&
                  other.params.at(param.first) == param.second;
         });
}

/// As in " from 16K to 128K bytes when blocking".
std::string span_of(Rows rows) {
  std::set<std::uint64_t> sizes;
  std::set<Mode> modes;
  for (const Row* row : rows) {
    sizes.insert(row->key.bytes.value_or(0));
    modes.insert(row->key.mode);
  }
  const std::string last = format_size(*sizes.rbegin()) + " bytes";
  return (sizes.size() == 1 ? " at " + last
                            : fmt::format(" from {} to {}", format_size(*sizes.begin()), last)) +
         (modes.size() == 1 ? fmt::format(" when {}", name_of(*modes.begin())) : "");
}

}  // namespace

Paths::Paths(const Results& results, const Registry& registry) {
  for (const Context& context : results.contexts()) {
    const std::size_t hosts = context.hosts();
    for (const auto& [name, described] : context.backends) {
      const BackendFamily* family = family_named(registry, name);
      if (family == nullptr || !family->path || hosts == 0 || described.empty()) continue;
      const std::string in_rows = results.merged_from.empty()
                                      ? name
                                      : backend_of_run(name, facts::run::label.text(context.run));
      by_backend_[in_rows] = {&context, family, &described,
                              text_of(context.libraries, family->name), hosts};
    }
  }
}

const Paths::Source* Paths::source_of(const Row& row) const {
  const auto found = by_backend_.find(row.key.backend);
  return row.status != Status::ok || found == by_backend_.end() ? nullptr : &found->second;
}

Way Paths::way_of(const Source& source, const Row& row) {
  // A median's context has "A | B" where its launches differ, which names no one way.
  const auto is_mixed = [](const auto& field) {
    return field.second.text().find(" | ") != std::string::npos;
  };
  if (std::ranges::any_of(*source.described, is_mixed))
    return std::string("through paths that differ between the launches");
  const auto through = [&](const char* where, bool across_hosts) {
    Way way = source.family->path(
        {*source.described, row.resolved, source.library, across_hosts, row.key});
    way.words = fmt::format("{}through {}", where, way.words);
    return way;
  };
  if (source.hosts == 1) return through("", false);
  if (facts::within_hosts.holds(row.resolved)) return through("within each host ", false);
  Way both = through("between hosts ", true);
  if (source.hosts == source.context->ranks.size() || facts::across_hosts.holds(row.resolved))
    return both;
  const Way within = through(", and within one ", false);
  both.words += within.words;
  both.route = both.route.empty() || within.route.empty() ? "" : both.route + " + " + within.route;
  return both;
}

std::vector<Path> Paths::taken_by(Rows rows) const {
  std::vector<Path> paths;
  for (const Row* row : rows) {
    const Source* source = source_of(*row);
    if (source == nullptr) continue;
    Way way = way_of(*source, *row);
    Path path{row->key.backend, row->key.op, std::move(way.words), std::move(way.beneath)};
    if (std::ranges::find(paths, path) == paths.end()) paths.push_back(std::move(path));
  }
  return paths;
}

std::string Paths::likeness(const Answer& answer, Rows rows) const {
  std::multimap<std::optional<std::uint64_t>, const Row*> references;
  for (const Row* row : rows) {
    const Source* source = source_of(*row);
    if (source != nullptr && source->family->is_reference) references.emplace(row->key.bytes, row);
  }
  const std::set<const Row*> faster(answer.faster.begin(), answer.faster.end());
  std::vector<const Row*> different;
  std::string example;
  std::string whose_cost;
  bool is_any_same = false;
  bool is_any_unknown = false;
  for (const Row* row : answer.compared) {
    const Source* own = source_of(*row);
    const auto [first, last] = references.equal_range(row->key.bytes);
    const auto twin = std::find_if(first, last, [&](const auto& other) {
      return own != nullptr && source_of(*other.second)->context == own->context &&
             is_twin(row->key, other.second->key);
    });
    if (twin == last) continue;
    const Source& reference = *source_of(*twin->second);
    const std::string theirs = way_of(reference, *twin->second).route;
    const std::string ours = way_of(*own, *row).route;
    if (const std::optional<bool> is_same = is_same_path(theirs, ours); !is_same) {
      is_any_unknown = true;
    } else if (!*is_same) {
      different.push_back(row);
      if (example.empty()) example = fmt::format("{} against {}", theirs, ours);
    } else {
      is_any_same = true;
      const BackendFamily& family = *reference.family;
      if (faster.contains(row))
        whose_cost = (family.title.empty() ? family.name : family.title) + "'s cost";
    }
  }
  if (different.empty() && (is_any_unknown || !is_any_same)) return "The paths may differ.";
  if (different.empty())
    return "Both took the same path" + (whose_cost.empty() ? "" : ", so that is " + whose_cost) +
           ".";
  if (!is_any_same || is_any_unknown) return fmt::format("The paths differ: {}.", example);
  return fmt::format("The paths differ{}: {}. Elsewhere they are the same{}.", span_of(different),
                     example,
                     whose_cost.empty() ? "" : ", and there the difference is " + whose_cost);
}

}  // namespace wirelap
