#include <algorithm>
#include <set>
#include <wirelap/plan/common_axes.hpp>

#include "plan/planner.hpp"
#include "plan/selection.hpp"

namespace wirelap {
namespace {

/// The names of the options that are set, less those that have been found to apply to a case.
class Unused {
 public:
  explicit Unused(const Settings& settings) : settings_(settings) {}

  void add(std::span<const AnyAxis> axes) {
    for (const AnyAxis& axis : axes) {
      if (axis.kind != AxisKind::label && settings_.mentions(axis.name)) names.insert(axis.name);
    }
  }
  void remove_applying(std::span<const AnyAxis> axes, const CaseKey& key,
                       const OperationEntry& operation) {
    for (const AnyAxis& axis : axes) {
      if (names.contains(axis.name) && (axis.applies == nullptr || axis.applies(key, operation)))
        names.erase(axis.name);
    }
  }

  std::set<std::string> names;

 private:
  const Settings& settings_;
};

}  // namespace

std::vector<std::string> unused_options(const Registry& registry, const Plan& plan) {
  const Settings& settings = plan.spec.settings;
  Unused unused(settings);
  std::map<std::string, std::vector<AnyAxis>> axes_by_test;
  for (const Test* test : select_tests(registry, plan.spec))
    unused.add(axes_by_test[test->name] = axes_of(*test));
  for (const BackendFamily& family : registry.families()) unused.add(family.axes);

  // A back end's options also reach a program's own benchmarks, which are no cases of the plan.
  for (const BackendChoice& choice : plan.backends) {
    const BackendFamily* family = family_named(registry, choice.name);
    if (family == nullptr) continue;
    for (const Mode mode : settings.values(axes::mode))
      unused.remove_applying(family->axes, {.backend = choice.name, .mode = mode}, {});
  }
  const OperationEntry unlisted;
  for (const Group& group : plan.groups) {
    for (const Case& planned : group.cases) {
      const Test* test = registry.find_test(planned.key.test);
      if (test == nullptr || unused.names.empty()) continue;
      const auto entry = std::ranges::find(test->operations, planned.key.op, &OperationEntry::name);
      unused.remove_applying(axes_by_test[test->name], planned.key,
                             entry != test->operations.end() ? *entry : unlisted);
    }
  }
  return {unused.names.begin(), unused.names.end()};
}

}  // namespace wirelap
