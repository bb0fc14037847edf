#pragma once

#include <span>
#include <string>
#include <vector>
#include <wirelap/plan/registry.hpp>
#include <wirelap/plan/run_spec.hpp>

#include "job/require_same.hpp"

namespace wirelap {

/// The plan for ranks in `placement`: `job`'s own, or those of a job that is yet to be started.
/// Collective; it throws on all ranks.
Plan make_plan(Job& job, const Registry& registry, RunSpec spec, const Placement& placement);

/// The groups that `spec` would have on so many ranks of unknown hosts, as far as can be told
/// without asking a back end. For a forecast.
std::vector<Group> sketch_plan(const Registry& registry, const RunSpec& spec, int ranks, int hosts);

/// What the tests want measured again, going by rank 0's `rows`, after `round` such
/// requests. Collective.
std::vector<Group> plan_follow_up(Job& job, const Registry& registry, const Plan& plan,
                                  std::span<const Row> rows, std::size_t round);

/// For each item of `--backend`, the best choice that every rank has. Collective.
std::vector<BackendChoice> choose_backends(Job& job, const Registry& registry,
                                           const Settings& settings, const Placement& placement);

NicsByBackend nics_of(std::span<const BackendChoice> choices);

/// The names of the options that the plan's spec sets, and that apply to none of its cases.
std::vector<std::string> unused_options(const Registry& registry, const Plan& plan);

/// Bytes of host buffers that `group` needs on a machine with `ranks` of the job.
double memory_of(const Group& group, int ranks);

}  // namespace wirelap
