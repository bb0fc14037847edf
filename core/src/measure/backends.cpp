#include "measure/backends.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/job/together.hpp>

#include "text/words.hpp"

namespace wirelap {
namespace {

BackendChoice best_in_common(Job& job, std::vector<BackendChoice> own) {
  std::vector<std::string> names;
  names.reserve(own.size());
  for (const BackendChoice& choice : own) names.push_back(choice.name);
  std::string offered = join(names);
  job.broadcast(offered);
  const std::vector<std::string> offers = split(offered, ',');
  for (const std::string& name : offers) {
    const auto found = std::ranges::find(own, name, &BackendChoice::name);
    if (!job.any(found == own.end())) return std::move(*found);
  }
  const auto other =
      job.first(std::ranges::count(names, offers.front()) > 0
                    ? std::nullopt
                    : std::optional(fmt::format("rank {} has {}", job.rank(), join(names))));
  throw UsageError(fmt::format(
      "the ranks have no provider in common: rank 0 has {}, and {}; check --backend and "
      "FI_PROVIDER on every host",
      offered, other.value_or("")));
}

}  // namespace

std::vector<BackendRequest> requested_backends(const Registry& registry, const Options& options,
                                               bool launched) {
  std::vector<std::string> known;
  std::vector<std::string> usable;
  for (const BackendFamily& family : registry.families()) {
    known.push_back(family.name);
    const bool needs_launcher = registry.launcher() && registry.launcher()->family == family.name;
    if (launched || !needs_launcher) usable.push_back(family.name);
  }
  if (usable.empty()) throw UsageError("this build has no back end that can run this way");
  return options.get("backend", join(usable), [&](std::string_view list) {
    std::vector<BackendRequest> requests;
    for (const std::string& item : split(list, ',')) {
      const std::string name = family_of(item);
      const auto family = std::ranges::find(registry.families(), name, &BackendFamily::name);
      if (family == registry.families().end()) throw unknown_word("back end", name, known);
      if (std::ranges::count(usable, name) == 0) {
        throw UsageError(fmt::format(
            "{} needs its own launcher, not --listen and --connect; use mpirun or srun", name));
      }
      requests.push_back({&*family, item.substr(std::min(item.size(), name.size() + 1))});
    }
    return requests;
  });
}

std::vector<BackendChoice> choose_backends(Job& job, std::span<const BackendRequest> requests,
                                           const Options& options, const Placement& placement) {
  std::vector<BackendChoice> chosen;
  for (const BackendRequest& request : requests) {
    std::vector<BackendChoice> own;
    together(job, [&] { own = request.family->choices(request.variant, options, placement); });
    BackendChoice best = best_in_common(job, std::move(own));
    if (std::ranges::count(chosen, best.name, &BackendChoice::name) == 0) {
      chosen.push_back(std::move(best));
    }
  }
  return chosen;
}

void OpenBackends::open_for(const Group& group) {
  std::vector<std::string> names;
  for (const Case& planned : group.cases) {
    if (planned.skip.empty()) add_once(names, planned.key.backend);
  }
  if (!names.empty()) open(names, group.needs);
}

void OpenBackends::open(const std::vector<std::string>& names, Needs needs) {
  if (names == names_ && needs == needs_) return;
  close();
  names_ = names;
  needs_ = needs;
  for (const std::string& name : names) {
    job_.set_activity("opening " + name);
    try {
      std::unique_ptr<Backend> backend;
      together(job_, [&] { backend = choice(name).open(job_, needs_); });
      open_[name] = std::move(backend);
    } catch (const Error& error) {
      if (error.code() == ExitCode::lost) throw;
      errors_[name] = error.what();
    }
  }
}

void OpenBackends::close() {
  job_.set_activity("closing the back ends");
  job_.barrier();
  // A neighbour's closing can look like a fault to a transport that is still being polled.
  for (const auto& [name, backend] : open_) job_.detach(backend.get());
  job_.barrier();
  while (!open_.empty()) open_.erase(open_.begin());
  errors_.clear();
  names_.clear();
}

Backend& OpenBackends::at(const std::string& name) const {
  if (errors_.contains(name)) throw Error(errors_.at(name));
  return *open_.at(name);
}

const BackendChoice& OpenBackends::choice(const std::string& name) const {
  return *std::ranges::find(choices_, name, &BackendChoice::name);
}

void OpenBackends::note_descriptions() {
  for (const auto& [name, backend] : open_) {
    for (const auto& [key, value] : backend->describe()) {
      const auto [known, is_new] = descriptions_[name].try_emplace(key, value);
      if (!is_new && value != Value("unknown")) known->second = value;
    }
  }
}

}  // namespace wirelap
