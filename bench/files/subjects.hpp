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
  std::vector<std::string>
      jobs_not_owed{};  ///< Optional jobs that it lacks. Their clauses spare it.
  /// How the subject came about, for the top of its scorecard: pairs of a heading and a text.
  std::vector<std::pair<std::string, std::string>> about{};
};

/// How a contract's clauses tell one system's jobs apart. Results that have the same cases, and
/// differ in such a way, may still be parts of one system.
struct JobPicking {
  bool by_name = true;
  bool by_extent = true;  ///< By their ranks and hosts.
  bool by_backend = true;
};

/// Reorders `jobs`, into which the result points.
std::vector<Subject> subjects_of(std::vector<Launches>& jobs, JobPicking picking = {});

}  // namespace wirelap
