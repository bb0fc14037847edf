// From a test's axes to its cases, and from cases to groups.

#include <fmt/format.h>

#include <algorithm>

#include "base/over_limit.hpp"
#include "plan/case_count.hpp"
#include "plan/selection.hpp"

namespace wirelap {
namespace {

constexpr std::size_t most_combinations = 10'000;

/// The axis's values for one operation. An empty optional stands for the default, which `params`
/// leaves out.
std::vector<std::optional<Value>> values_for(const AnyAxis& axis, const Settings& settings,
                                             const OperationEntry& operation) {
  std::vector<Value> usual = Settings().stored(axis);
  std::vector<Value> chosen = settings.stored(axis);
  if (axis.default_for) {
    if (!settings.has(axis)) chosen = {axis.default_for(operation)};
    if (usual.empty()) usual = {axis.default_for(operation)};
  }
  std::vector<std::optional<Value>> values(chosen.empty() ? 1 : 0);
  for (const Value& value : chosen)
    values.push_back(usual == std::vector{value} ? std::nullopt : std::optional(value));
  return values;
}

/// `start`, once for each combination of the values of those `axes` that apply to it.
std::vector<Case> sweep(const Case& start, std::span<const AnyAxis> axes, const Settings& settings,
                        const OperationEntry& operation) {
  std::vector<Case> cases{start};
  for (const AnyAxis& axis : axes) {
    if (axis.kind != AxisKind::sweep) continue;
    const auto values = values_for(axis, settings, operation);
    for (const Case& before : std::exchange(cases, {})) {
      if (axis.applies != nullptr && !axis.applies(before.key, operation)) {
        cases.push_back(before);
        continue;
      }
      for (const std::optional<Value>& value : values) {
        Case& added = cases.emplace_back(before);
        if (value) added.key.params[axis.name] = *value;
      }
      if (cases.size() > most_combinations) {
        throw OverLimit(fmt::format("--{}: the lists make over {} combinations; shorten one",
                                    axis.name, most_combinations));
      }
    }
  }
  return cases;
}

/// Gives each case that `needs_one` the ratio `metric`, over the first case that `is_twin` of it.
void add_baselines(Group& group, const std::string& metric, auto needs_one, auto is_twin) {
  for (Case& own : group.cases) {
    if (!needs_one(own.key)) continue;
    const auto twin = std::ranges::find_if(group.cases, [&](const Case& other) {
      return other.key.op == own.key.op && other.key.bytes == own.key.bytes &&
             is_twin(own.key, other.key);
    });
    if (twin != group.cases.end())
      own.baselines.push_back({metric, static_cast<std::size_t>(twin - group.cases.begin())});
  }
}

/// Whether `more` is `fewer`, but for params that `may_add` allows.
bool extends(Fields more, const Fields& fewer, std::span<const AnyAxis> may_add) {
  for (const AnyAxis& axis : may_add) {
    if (!fewer.contains(axis.name)) more.erase(axis.name);
  }
  return more == fewer;
}

void add_ratios(Group& group, const Registry& registry, const Test* test) {
  add_baselines(
      group, "vs_blocking", [](const CaseKey& own) { return own.mode != Mode::blocking; },
      [&](const CaseKey& own, const CaseKey& other) {
        const BackendFamily* family = family_named(registry, own.backend);
        return other.mode == Mode::blocking && other.backend == own.backend &&
               extends(own.params, other.params,
                       family != nullptr ? family->axes : std::vector<AnyAxis>{});
      });
  for (const BackendFamily& reference : registry.families()) {
    if (!reference.is_reference) continue;
    // The reference back end may have options that the others lack. Its first case is then the
    // baseline.
    std::vector<AnyAxis> choices = reference.axes;
    for (const AnyAxis& axis : test != nullptr ? axes_of(*test) : std::vector<AnyAxis>{}) {
      if (axis.kind == AxisKind::list && axis.identity != &axes::memory_kinds)
        choices.push_back(axis);
    }
    add_baselines(
        group, "vs_" + reference.name,
        [&](const CaseKey& own) { return family_of(own.backend) != reference.name; },
        [&](const CaseKey& own, const CaseKey& other) {
          return other.mode == own.mode && family_of(other.backend) == reference.name &&
                 extends(other.params, own.params, choices);
        });
  }
}

bool takes_memory(const Test* test) {
  return test != nullptr &&
         std::ranges::count(test->axes, &axes::memory_kinds, &AnyAxis::identity) > 0;
}

/// Each of `models` in each kind of memory. A case without data, such as a barrier, stays on the
/// host.
std::vector<Case> in_each_memory(std::span<const Case> models, const Settings& settings) {
  std::vector<Case> all;
  for (const Case& model : models) {
    for (const MemoryKinds kinds :
         model.key.bytes ? settings.values(axes::memory_kinds) : std::vector<MemoryKinds>(1)) {
      Case& added = all.emplace_back(model);
      axes::memory_kinds.set(added.key, added.demands.abilities.buffers = kinds);
    }
  }
  return all;
}

}  // namespace

std::vector<Case> PlanRequest::cases(const OperationEntry& operation) const {
  const Test* own = registry.find_test(test);
  if (own == nullptr) throw Error("the test '" + test + "' is not in the registry");
  const Case start{.key = {.test = test, .op = operation.name, .ranks = placement.ranks()}};
  return sweep(start, axes_of(*own), settings, operation);
}

Group PlanRequest::group(const Case& model) const { return group(std::span(&model, 1)); }

Group PlanRequest::group(std::span<const Case> models, const std::function<void(Case&)>& refine,
                         const std::function<bool(Case&)>& takes) const {
  Group made{.sampling = sampling};
  const Test* own = registry.find_test(test);
  const std::vector<Case> starts = takes_memory(own) ? in_each_memory(models, settings)
                                                     : std::vector(models.begin(), models.end());
  for (const std::string& backend : backends) {
    const BackendFamily* family = family_named(registry, backend);
    const auto own_axes = family != nullptr ? std::span(family->axes) : std::span<const AnyAxis>();
    for (Case start : starts) {
      start.key.test = test;
      start.key.backend = backend;
      start.key.ranks = placement.ranks();
      axes::verify_all.set(start.key, settings.value(axes::verify_all));
      start.iterations = sampling.iterations;
      // Each case has its own copy of the params, so long ones count as further cases.
      const std::size_t weight = 1 + to_text(start.key.params).size() / 1000;
      const auto known = std::ranges::find(operations, start.key.op, &OperationEntry::name);
      const OperationEntry operation =
          known != operations.end() ? **known : OperationEntry{start.key.op, ""};
      for (const Mode mode : settings.values(axes::mode)) {
        start.key.mode = mode;
        for (Case& planned : sweep(start, own_axes, settings, operation)) {
          if (takes && !takes(planned)) continue;
          CaseCount::add(weight, placement.ranks());
          if (refine) refine(planned);
          made.cases.push_back(std::move(planned));
        }
      }
    }
  }
  add_ratios(made, registry, own);
  if (takes_memory(own))
    made.compare("vs_host", [](CaseKey& key) { axes::memory_kinds.clear(key); });
  return made;
}

}  // namespace wirelap
