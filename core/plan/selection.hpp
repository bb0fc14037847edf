#pragma once

// Which tests, operations and back ends a run's settings select. Each throws `UsageError`.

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

/// From a command line's tests and options. Only the selected tests read an option, since two
/// tests may each have one of the same name.
RunSpec make_spec(const Registry& registry, std::vector<std::string> tests,
                  const Settings::Text& options);

/// It also refuses an option or an operation that none of the selected tests has.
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

/// Asks no library. Without `launched`, the launcher's own back end is not to be had.
std::vector<BackendRequest> select_backends(const Registry& registry, const Settings& settings,
                                            bool launched = true);

/// That of a back end's name, such as "FAMILY:PROVIDER", or null.
const BackendFamily* family_named(const Registry& registry, const std::string& backend);

}  // namespace wirelap
