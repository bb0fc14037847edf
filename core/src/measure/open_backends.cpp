#include "measure/open_backends.hpp"

#include <algorithm>
#include <wirelap/job/together.hpp>

namespace wirelap {

void OpenBackends::open_for(const Group& group, std::span<const BackendChoice> choices) {
  std::vector<const BackendChoice*> wanted;
  for (const BackendChoice& choice : choices) {
    const auto runs_on_it = [&](const Case& planned) {
      return planned.skip.empty() && planned.key.backend == choice.name;
    };
    if (std::ranges::any_of(group.cases, runs_on_it)) wanted.push_back(&choice);
  }
  if (wanted.empty()) return;
  open(wanted, group.needs);
  // The plan has not allowed for another group's workspaces beside this one's own memory.
  if (std::ranges::all_of(group.cases, &Case::shares_memory)) return;
  for (const auto& [name, backend] : open_) backend->drop_workspaces();
}

void OpenBackends::open(std::span<const BackendChoice* const> choices, Needs needs) {
  if (std::ranges::equal(choices, names_, {}, &BackendChoice::name) && needs == needs_) return;
  close_for_now();
  needs_ = needs;
  for (const BackendChoice* choice : choices) {
    names_.push_back(choice->name);
    job_.set_activity("opening " + choice->name);
    try {
      std::unique_ptr<Backend> backend;
      together(job_, [&] { backend = choice->open(job_, needs_); });
      backend->history = histories_[{choice->name, needs_}];
      open_[choice->name] = std::move(backend);
    } catch (const Error& error) {
      if (error.code() == ExitCode::lost) throw;
      errors_[choice->name] = error.what();
    }
  }
}

void OpenBackends::close() {
  close_for_now();
  histories_.clear();
}

void OpenBackends::close_for_now() {
  if (names_.empty()) return;
  for (const auto& [name, backend] : open_) histories_[{name, needs_}] = backend->history;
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
  if (!open_.contains(name)) throw Error("the back end '" + name + "' is not one of the plan's");
  return *open_.at(name);
}

void OpenBackends::describe(std::map<std::string, Fields>& descriptions) const {
  for (const auto& [name, backend] : open_) {
    for (const auto& [key, value] : backend->describe()) {
      const auto [known, is_new] = descriptions[name].try_emplace(key, value);
      if (!is_new && value != Value("unknown")) known->second = value;
    }
  }
}

void OpenBackends::add_numa_nodes(std::set<int>& nodes) const {
  for (const auto& [name, backend] : open_) nodes.merge(std::set(backend->numa_nodes()));
}

}  // namespace wirelap
