#pragma once

// From a `RunSpec` to a `Plan`, in three steps: `start_plan`, `plan_groups` and `finish_plan`. A
// front end may take the second step for several specs, and adjust the groups that it gets.

#include <span>
#include <string>
#include <vector>
#include <wirelap/plan/registry.hpp>
#include <wirelap/plan/run_spec.hpp>

#include "job/require_same.hpp"

namespace wirelap {

/// Returns a plan with the back ends that the ranks agree on, and no groups yet. `placement` is
/// `job`'s own, or that of a job that is yet to be started. Collective; it throws on all ranks.
Plan start_plan(Job& job, const Registry& registry, RunSpec spec, const Placement& placement);

/// The groups that the tests of `spec` have on `backends`. It asks no back end and no other rank,
/// and may throw `UsageError` on this rank alone, so a job calls it within `together`.
std::vector<Group> plan_groups(const Registry& registry, const RunSpec& spec,
                               std::span<const BackendChoice> backends, const Placement& placement);

/// Sets `unused_options`. Throws `UsageError` on all ranks if they have different groups, or if the
/// options leave no case. Collective.
void finish_plan(Job& job, const Registry& registry, Plan& plan);

/// The groups that the tests want measured again, going by rank 0's `rows`. `round` counts the
/// earlier follow-ups of this run. Collective.
std::vector<Group> plan_follow_up(Job& job, const Registry& registry, const Plan& plan,
                                  std::span<const Row> rows, std::size_t round);

/// For each item of `--backend`, the best choice that every rank has. Collective.
std::vector<BackendChoice> choose_backends(Job& job, const Registry& registry,
                                           const Settings& settings, const Placement& placement);

/// What the libraries beneath `choice` tell of it, if it is the launcher's back end. Collective.
Beneath beneath(Job& job, const Registry& registry, const BackendChoice& choice);

NicsByBackend nics_of(std::span<const BackendChoice> choices);

/// The names of the options that the plan's spec sets, and that apply to none of its cases.
std::vector<std::string> unused_options(const Registry& registry, const Plan& plan);

/// Bytes of host buffers that `group` needs on a machine with `ranks` of the job.
double memory_of(const Group& group, int ranks);

}  // namespace wirelap
