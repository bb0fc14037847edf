#pragma once

#include <span>
#include <string>
#include <vector>
#include <wirelap/plan/registry.hpp>
#include <wirelap/plan/run_spec.hpp>
#include <wirelap/results/results.hpp>

namespace wirelap {

/// This build's version, commit, compiler and build type.
Fields build_facts();
/// Warnings about this build, such as that it is not optimised.
std::vector<std::string> build_warnings();

/// Whether an environment variable of this name tunes a back end's library.
bool is_tuning_variable(std::string_view name, std::span<const BackendFamily> families);
/// The tuning variables among `variables` ("NAME=value", ending in null), without secrets.
Fields tuning_variables(const char* const* variables, std::span<const BackendFamily> families);

/// The release of each family's library, under the family's name, if this process has loaded it.
Fields libraries_in_use(const Registry& registry);

/// The context of a run, before any back end has been opened. Collective; only rank 0 gets it.
Context make_context(Job& job, const Registry& registry, const RunSpec& spec);

/// Joins the ranks' distinct texts in the order of the ranks, as in "0 | 1". Collective; only rank
/// 0 gets the result.
std::string distinct_over_ranks(Job& job, const std::string& own);

}  // namespace wirelap
