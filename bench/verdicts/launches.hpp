#pragma once

// Combines several launches of a job: their medians, their faults and their warnings.

#include <span>
#include <string>
#include <vector>
#include <wirelap/results/results.hpp>
#include <wirelap/results/view.hpp>

#include "files/folders.hpp"
#include "results/declared_facts.hpp"

namespace wirelap {

/// Returns each case's median over the launches, with an interval between launches. A case is ok
/// only if it is ok in every launch, and has a shortfall (see `shortfall_of`) if it has one in any.
/// Facts merge as `declared`. Each row warns if the contexts differ. A lone launch is unchanged.
Results median_of(std::span<const Results> launches, DeclaredFacts declared);

/// The median of a job's launches. The result is incomplete if a planned launch is missing.
Results median_of(const Launches& job, DeclaredFacts declared);

/// The median of each job that has results, named so that a report can show them side by side.
std::vector<Results> medians_of(std::vector<Launches> jobs, DeclaredFacts declared);
/// A sentence for each failed launch, and for each job with missing launches.
std::vector<std::string> faults_of(std::span<const Launches> jobs);

/// Returns text such as "3 of 7 launches finished".
std::string progress_of(const Launches& job);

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

/// The rows' warnings, and one each for different contexts, incomplete launches, and failed or
/// unverified rows.
std::vector<std::string> launch_warnings(std::span<const Results> launches);

/// Joins runs for a side-by-side report. Each back end gets its run's name, as in "mpi [before]".
Results join_runs(std::vector<Results> runs);

/// The registry's facts, for judging `jobs`. Nothing declares the facts of a test that another
/// program added, so each of its params counts as not met where the fact of that name is smaller.
/// The result points into `jobs`.
std::vector<AnyFact> facts_to_judge(const Registry& registry, std::span<const Launches> jobs);

}  // namespace wirelap
