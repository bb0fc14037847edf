#pragma once

// Sorts jobs into subjects. docs/reference/clauses.md has the rules.

#include <span>
#include <string>
#include <vector>

#include "files/launches.hpp"

namespace wirelap {

/// What is judged: one system, vendor or variant. Its rows never speak for another.
struct Subject {
  std::string name;
  std::span<Launches> jobs;
  std::vector<Damage> damage{};  ///< What is wrong beyond its jobs, such as a job that is absent.
  /// How the subject came about, for the top of its scorecard: pairs of a heading and a text.
  std::vector<std::pair<std::string, std::string>> about{};
};

/// Reorders `jobs`, into which the result points. If `jobs_are_named`, clauses pick jobs by name,
/// which shows that results with the same cases are still parts of one system.
std::vector<Subject> subjects_of(std::vector<Launches>& jobs, bool jobs_are_named);

}  // namespace wirelap
