#include "verdicts/paths.hpp"

#include <algorithm>
#include <wirelap/results/facts.hpp>

#include "plan/selection.hpp"

namespace wirelap {

Paths::Paths(const Results& results, const Registry& registry) {
  for (const Context& context : results.contexts()) {
    const std::size_t hosts = context.hosts();
    for (const auto& [name, described] : context.backends) {
      const BackendFamily* family = family_named(registry, name);
      if (family == nullptr || !family->path || hosts == 0 || described.empty()) continue;
      const std::string in_rows = results.merged_from.empty()
                                      ? name
                                      : backend_of_run(name, facts::run::label.text(context.run));
      by_backend_[in_rows] = {family, &described, text_of(context.libraries, family->name), hosts,
                              context.ranks.size()};
    }
  }
}

std::string Paths::text_for(const Source& source, const Row& row) {
  const auto through = [&](bool across_hosts) {
    return "through " +
           source.family->path({*source.described, row.resolved, source.library, across_hosts});
  };
  if (source.hosts == 1) return through(false);
  if (facts::within_hosts.holds(row.resolved)) return "within each host " + through(false);
  std::string between = "between hosts " + through(true);
  if (source.hosts == source.ranks || facts::across_hosts.holds(row.resolved)) return between;
  return between + ", and within one " + through(false);
}

std::vector<Path> Paths::taken_by(Rows rows) const {
  std::vector<Path> paths;
  for (const Row* row : rows) {
    const auto source = by_backend_.find(row->key.backend);
    if (row->status != Status::ok || source == by_backend_.end()) continue;
    Path path{row->key.backend, row->key.op, text_for(source->second, *row)};
    if (std::ranges::find(paths, path) == paths.end()) paths.push_back(std::move(path));
  }
  return paths;
}

}  // namespace wirelap
