#pragma once

// Which tests, operations and back ends a run's settings select. These functions throw `UsageError`
// for a bad choice.

#include <span>
#include <string>
#include <vector>
#include <wirelap/plan/registry.hpp>
#include <wirelap/plan/run_spec.hpp>

namespace wirelap {

/// The axes that choose among the cases of every test, the back ends' own included.
std::vector<AnyAxis> selection_axes(const Registry& registry);
/// The test's own axes, with its own defaults.
std::vector<AnyAxis> axes_of(const Test& test);
/// Every axis that a run of `tests` reads.
std::vector<AnyAxis> run_axes(const Registry& registry, std::span<const Test* const> tests);

/// Makes a spec from a command line's tests and options. Only the selected tests read an option,
/// since two tests may each have one of the same name.
RunSpec make_spec(const Registry& registry, std::vector<std::string> tests,
                  const Settings::Text& options);

/// The tests that `spec` names, or the default ones. Refuses an option or an operation that none of
/// them has.
std::vector<const Test*> select_tests(const Registry& registry, const RunSpec& spec);

/// `settings`, with the test's own defaults where they have no value.
Settings settings_for(const Test& test, Settings settings);

/// The values of `--op` that the test knows, or its defaults if it knows none of them.
std::vector<const OperationEntry*> select_operations(const Test& test, const Settings& settings);

/// One item of `--backend`.
struct BackendRequest {
  const BackendFamily* family;
  std::string provider;
};

/// The items of `--backend`, or by default every family; no library is asked. `launched` is false
/// for ranks that met without the launcher, and so cannot use the launcher's own back end.
std::vector<BackendRequest> select_backends(const Registry& registry, const Settings& settings,
                                            bool launched = true);

/// The family of a back end's name, such as "FAMILY:PROVIDER", or null.
const BackendFamily* family_named(const Registry& registry, const std::string& backend);

}  // namespace wirelap
