#pragma once

// The algorithms of Open MPI and of MPICH. docs/reference/mpi-algorithms.md tells how each library
// takes a choice.

#include <wirelap/plan/library_algorithms.hpp>

namespace wirelap::mpi {

/// The first call should precede MPI_Init. Throws `UsageError` for any other library than those
/// two.
const LibraryAlgorithms& library_algorithms();

const LibraryAlgorithms& open_mpi_algorithms();
const LibraryAlgorithms& mpich_algorithms();

/// A rule, with its algorithm's number in Open MPI's component `tuned`.
struct NumberedRule : Rule {
  int number = 0;
  int fan_out = 0;
};

/// Whether `tuned_rules_file` takes rules for `op`.
bool has_open_mpi_rules(const std::string& op);
/// The rules file of `tuned`.
std::string tuned_rules_file(std::span<const NumberedRule> rules);
/// The rules file that has the component `han` leave those calls to `tuned`. Empty if it would take
/// none of them.
std::string han_rules_file(std::span<const NumberedRule> rules);

/// While this is set, a new team's communicator takes its collectives from `tuned`.
inline bool prefers_tuned = false;

}  // namespace wirelap::mpi
