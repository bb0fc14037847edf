#pragma once

// The cases of `--mpi-algorithm`: a collective under each of the library's own algorithms.

#include <wirelap/plan/library_algorithms.hpp>
#include <wirelap/suites/parts/pattern.hpp>

namespace wirelap::detail {

/// Null if the back end offers no choice of algorithms. Throws `UsageError` if its library cannot.
const LibraryAlgorithms* algorithms_of(const Registry& registry, const std::string& backend);

/// The algorithms for the operation and mode of `key` that `--mpi-algorithm` names.
std::vector<LibraryAlgorithm> chosen_algorithms(const LibraryAlgorithms& library,
                                                const CaseKey& key, const Settings& settings);

/// Throws `UsageError` for a value of `--mpi-algorithm` that no chosen operation has.
void refuse_unknown_algorithms(const PlanRequest& request);

/// A copy of `native`, a model of the library's own call, for each chosen algorithm and segment
/// size that some back end has in some mode.
std::vector<Case> forced_candidates(const Case& native, const PlanRequest& request);

/// Whether the back end has the algorithm of `planned`, one of the `forced_candidates`, in its
/// mode. If so, this gives the case what its kernel needs to force it, or the reason to skip it.
bool takes_forced(Case& planned, const OperationInfo& info, const PlanRequest& request);

/// The call that a case of `takes_forced` makes.
AlgorithmUse algorithm_use_of(const Case& planned, const OperationInfo& info);

/// What a case's kernels need to force its algorithm.
struct Forcing {
  std::shared_ptr<const ForcedAlgorithm> algorithm;
  std::string team;  ///< Cases with the same name here can share a team.
  mutable bool is_tried = false;
};

/// Null unless `takes_forced` has passed the case.
const Forcing* forcing_in(const Case& planned);

}  // namespace wirelap::detail
