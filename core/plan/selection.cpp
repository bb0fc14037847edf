#include "plan/selection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/over_limit.hpp"
#include "base/words.hpp"

namespace wirelap {
namespace {

std::vector<const Test*> tests_named(const Registry& registry, std::span<const std::string> names) {
  std::vector<const Test*> tests;
  std::vector<std::string> known;
  for (const Test& test : registry.tests()) {
    known.push_back(test.name);
    if (names.empty() && test.by_default) tests.push_back(&test);
  }
  for (const std::string& list : names) {
    for (const std::string& name : split(list, ',')) {
      const Test* test = registry.find_test(name);
      if (test == nullptr) throw unknown_word("test", name, known);
      if (std::ranges::count(tests, test) == 0) tests.push_back(test);
    }
  }
  return tests;
}

void refuse_unused_options(const Registry& registry, std::span<const Test* const> tests,
                           const Settings& settings) {
  std::map<std::string, std::vector<std::string>> takers;
  for (const Test& test : registry.tests()) {
    for (const AnyAxis& axis : axes_of(test)) {
      if (axis.kind != AxisKind::label && settings.mentions(axis.name))
        takers[axis.name].push_back(test.name);
    }
  }
  for (const auto& [option, names] : takers) {
    if (std::ranges::find_first_of(tests, names, {}, &Test::name) != tests.end()) continue;
    throw UsageError(
        fmt::format("no selected test uses --{}; it is an option of {}", option, join(names)));
  }
}

void refuse_unknown_operations(const Registry& registry, std::span<const Test* const> tests,
                               const Settings& settings) {
  std::vector<std::string> known{"all"};
  for (const Test* test : tests) {
    for (const OperationEntry& entry : test->operations) {
      add_once(known, entry.name);
      if (!entry.group.empty()) add_once(known, entry.group);
    }
  }
  for (const std::string& word : settings.values(axes::op)) {
    if (std::ranges::count(known, word) > 0) continue;
    for (const Test& other : registry.tests()) {
      if (std::ranges::count(other.operations, word, &OperationEntry::name) > 0) {
        throw UsageError(fmt::format(
            "no selected test has the operation '{}'; try `wirelap run {}`", word, other.name));
      }
    }
    throw unknown_word("operation", word, known);
  }
}

/// The families that run where `--backend` names none, among those that `are_usable`.
std::vector<std::string> default_backends(const Registry& registry, auto are_usable) {
  std::vector<std::string> usual;
  std::vector<std::string> others;
  for (const BackendFamily& family : registry.families()) {
    if (are_usable(family)) (family.by_default ? usual : others).push_back(family.name);
  }
  return usual.empty() ? others : usual;
}

}  // namespace

std::vector<AnyAxis> selection_axes(const Registry& registry) {
  std::vector<AnyAxis> all{axes::backend, axes::op,        axes::mode,
                           axes::wait,    axes::no_verify, axes::verify_all};
  std::vector<std::string> names;
  for (const BackendFamily& family : registry.families()) names.push_back(family.name);
  all.front().help =
      fmt::format("{}, or NAME:PROVIDER (default: {})", join(names),
                  join(default_backends(registry, [](const BackendFamily&) { return true; }), ","));
  for (const BackendFamily& family : registry.families()) {
    for (const AnyAxis& axis : family.axes) {
      if (std::ranges::count(all, axis.identity, &AnyAxis::identity) == 0) all.push_back(axis);
    }
  }
  return all;
}

std::vector<AnyAxis> axes_of(const Test& test) {
  std::vector<AnyAxis> own = test.axes;
  for (AnyAxis& axis : own) {
    if (axis.identity != &axes::time) continue;
    axis.default_text = format_seconds(seconds(test.time));
    std::erase(axis.default_text, ' ');
  }
  return own;
}

std::vector<AnyAxis> run_axes(const Registry& registry, std::span<const Test* const> tests) {
  std::vector<AnyAxis> all = selection_axes(registry);
  all.emplace_back(axes::timeout);
  for (const Test* test : tests) std::ranges::move(axes_of(*test), std::back_inserter(all));
  return all;
}

RunSpec make_spec(const Registry& registry, std::vector<std::string> tests,
                  const Settings::Text& options) {
  const std::vector<AnyAxis> axes = run_axes(registry, tests_named(registry, tests));
  RunSpec spec{std::move(tests), {options, axes}};
  select_tests(registry, spec);
  return spec;
}

std::vector<const Test*> select_tests(const Registry& registry, const RunSpec& spec) {
  std::vector<const Test*> tests = tests_named(registry, spec.tests);
  if (spec.settings.value(axes::verify_all) && spec.settings.value(axes::no_verify))
    throw UsageError("--verify-all checks all data, and --no-verify none; give one");
  refuse_unused_options(registry, tests, spec.settings);
  refuse_unknown_operations(registry, tests, spec.settings);
  return tests;
}

Settings settings_for(const Test& test, Settings settings) {
  for (const AnyAxis& axis : axes_of(test)) {
    if (axis.has_own_default && !settings.has(axis)) settings.set_text(axis, axis.default_text);
  }
  return settings;
}

std::vector<const OperationEntry*> select_operations(const Test& test, const Settings& settings) {
  std::vector<const OperationEntry*> chosen;
  for (const std::string& word : settings.values(axes::op)) {
    for (const OperationEntry& entry : test.operations) {
      const bool in_group = word == "all" || (!word.empty() && word == entry.group);
      const bool named = word == entry.name || (in_group && !entry.only_by_name);
      if (named && std::ranges::count(chosen, &entry) == 0) chosen.push_back(&entry);
    }
  }
  if (!chosen.empty()) return chosen;
  for (const OperationEntry& entry : test.operations) {
    if (entry.by_default) chosen.push_back(&entry);
  }
  return chosen;
}

const BackendFamily* family_named(const Registry& registry, const std::string& backend) {
  const auto found =
      std::ranges::find(registry.families(), family_of(backend), &BackendFamily::name);
  return found == registry.families().end() ? nullptr : &*found;
}

std::vector<BackendRequest> select_backends(const Registry& registry, const Settings& settings,
                                            bool launched) {
  std::vector<std::string> known;
  for (const BackendFamily& family : registry.families()) known.push_back(family.name);
  const auto is_usable = [&](const BackendFamily& family) {
    return launched || !registry.launcher() || registry.launcher()->family != family.name;
  };
  const std::vector<std::string> usual = default_backends(registry, is_usable);
  if (usual.empty()) throw UsageError("this build has no back end that can run this way");
  std::vector<BackendRequest> requests;
  for (const std::string& item :
       settings.has(axes::backend) ? settings.values(axes::backend) : usual) {
    const std::string name = family_of(item);
    const auto family = std::ranges::find(registry.families(), name, &BackendFamily::name);
    if (family == registry.families().end())
      throw UsageError(std::string("--backend: ") + unknown_word("back end", name, known).what());
    if (!is_usable(*family)) {
      throw UsageError(fmt::format(
          "--backend: {} needs its own launcher, not --listen and --connect; use mpirun or srun",
          name));
    }
    requests.push_back({&*family, item.substr(std::min(item.size(), name.size() + 1))});
  }
  // The cases of a group are matched with each other, which takes the square of their number.
  constexpr std::size_t most = 100;
  if (requests.size() > most)
    throw OverLimit(fmt::format("--backend: over the limit of {} back ends", most));
  return requests;
}

}  // namespace wirelap
