// What ranks must agree on before they can plan.

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/job/together.hpp>

#include "base/words.hpp"
#include "plan/planner.hpp"
#include "plan/selection.hpp"

namespace wirelap {
namespace {

/// The first of rank 0's choices that every rank has.
BackendChoice best_in_common(Job& job, const BackendFamily& family,
                             std::vector<BackendChoice> own) {
  std::vector<std::string> names;
  names.reserve(own.size());
  for (const BackendChoice& choice : own) names.push_back(choice.name);
  std::string first_list = join(names);
  job.broadcast(first_list);
  const std::vector<std::string> candidates = split(first_list, ',');
  const auto without_first =
      job.first(std::ranges::count(names, candidates.front()) > 0
                    ? std::nullopt
                    : std::optional(fmt::format("{} has {}", job.placement().name_of(job.rank()),
                                                join(names))));
  for (const std::string& name : candidates) {
    const auto found = std::ranges::find(own, name, &BackendChoice::name);
    if (job.any(found == own.end())) continue;
    BackendChoice best = std::move(*found);
    if (best.settle) best.settle(job, best);
    if (without_first) {
      best.warnings.insert(
          best.warnings.begin(),
          fmt::format("{} was passed over for {}, since {} and no more; {}", candidates.front(),
                      name, *without_first, family.mismatch_remedy));
    }
    return best;
  }
  throw UsageError(fmt::format("the ranks have no provider in common: rank 0 has {}, and {}; {}",
                               first_list, without_first.value_or(""), family.mismatch_remedy));
}

}  // namespace

std::vector<BackendChoice> choose_backends(Job& job, const Registry& registry,
                                           const Settings& settings, const Placement& placement) {
  std::vector<BackendRequest> requests;
  together(job, [&] { requests = select_backends(registry, settings); });
  require_same(job, std::to_string(requests.size()), "number of back ends");
  std::vector<BackendChoice> chosen;
  for (const BackendRequest& request : requests) {
    std::vector<BackendChoice> own;
    together(job, [&] { own = request.family->find(request.provider, settings, placement); });
    BackendChoice best = best_in_common(job, *request.family, std::move(own));
    std::ranges::move(beneath(job, registry, best).warnings, std::back_inserter(best.warnings));
    if (std::ranges::count(chosen, best.name, &BackendChoice::name) == 0) {
      chosen.push_back(std::move(best));
    }
  }
  job.set_nics(nics_of(chosen));
  return chosen;
}

Beneath beneath(Job& job, const Registry& registry, const BackendChoice& choice) {
  Beneath all;
  if (!registry.launcher() || registry.launcher()->family != choice.name) return all;
  for (const BackendFamily& family : registry.families()) {
    if (!family.beneath) continue;
    Beneath own = family.beneath(job);
    all.facts.merge(own.facts);
    std::ranges::move(own.warnings, std::back_inserter(all.warnings));
  }
  return all;
}

NicsByBackend nics_of(std::span<const BackendChoice> choices) {
  NicsByBackend nics;
  for (const BackendChoice& choice : choices) {
    if (!choice.nics.empty()) nics[choice.name] = choice.nics;
  }
  return nics;
}

}  // namespace wirelap
