#pragma once

#include <span>
#include <string>
#include <vector>
#include <wirelap/measure/registry.hpp>

namespace wirelap {

/// The options that every test takes.
std::vector<Option> selection_options();

/// The tests that `names` select; the default ones for none. Throws `UsageError`, also for an
/// option of some test that none of the selected ones takes.
std::vector<const Test*> select_tests(const Registry& registry, std::span<const std::string> names,
                                      const Options& options);

std::vector<Group> make_plan(const Registry& registry, std::span<const Test* const> tests,
                             const Options& options, const Placement& placement,
                             std::span<const BackendChoice> backends,
                             const std::optional<std::string>& follow_up = {});

/// What the tests want measured again, going by rank 0's `rows`. Collective.
std::vector<Group> follow_up_plan(Job& job, const Registry& registry,
                                  std::span<const Test* const> tests, const Options& options,
                                  std::span<const BackendChoice> backends,
                                  std::span<const Row> rows);

/// Gives each test that has a last word its rows, and puts back what it leaves.
void conclude_tests(const Registry& registry, std::vector<Row>& rows);

/// Bytes of buffers that `group` needs on a machine with `ranks` of the job.
double memory_of(const Group& group, int ranks);

/// Equal for equal plans.
std::string fingerprint(std::span<const Group> plan);

}  // namespace wirelap
