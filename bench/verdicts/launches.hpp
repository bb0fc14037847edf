#pragma once

// Combines several launches of a job: their medians and their warnings.

#include <span>
#include <string>
#include <vector>
#include <wirelap/plan/registry.hpp>

#include "files/launches.hpp"

namespace wirelap {

/// The median of each job that has results, named so that a report can show them side by side. Its
/// context keeps the job's damage, and each row warns if the launches' contexts differ.
std::vector<Results> medians_of(std::vector<Launches> jobs, const Registry& registry);

/// A sentence for each warning about the jobs' files, and for their damage.
std::vector<std::string> faults_of(std::span<const Launches> jobs);

/// The warnings of several jobs, each once.
class JobWarnings {
 public:
  void add(const std::string& job, const std::vector<std::string>& warnings);
  /// A warning that only some jobs have starts with their names, as in "pair, ring: WARNING".
  [[nodiscard]] std::vector<std::string> sentences() const;

 private:
  std::vector<std::string> jobs_;
  std::vector<std::pair<std::string, std::string>> jobs_and_warnings_;
};

/// The warnings about the job's files and of its rows, and one each for an unsteady machine and for
/// different contexts.
std::vector<std::string> warnings_of(const Launches& job);

/// Joins runs for a side-by-side report. Each back end gets its run's name, as in "mpi [before]".
Results join_runs(std::vector<Results> runs);

}  // namespace wirelap
