#pragma once

#include <span>
#include <string>
#include <vector>
#include <wirelap/results/results.hpp>
#include <wirelap/results/view.hpp>

#include "files/folders.hpp"
#include "results/declared_facts.hpp"

namespace wirelap {

/// Each case's median over the launches, with an interval between launches. A case is ok only if
/// it is in every launch, and has a shortfall if it has one in any. Facts merge as they are
/// `declared`. Each row warns if the launches' contexts differ. One launch is given back as it is.
Results median_of(std::span<const Results> launches, DeclaredFacts declared);

/// The same for a job. It is incomplete if a planned launch is missing.
Results median_of(const Launches& job, DeclaredFacts declared);

/// For a report: the median of each job that has results, named so that they can stand side by
/// side.
std::vector<Results> medians_of(std::vector<Launches> jobs, DeclaredFacts declared);
/// A sentence for each failed launch, and for each job that lacks some.
std::vector<std::string> faults_of(std::span<const Launches> jobs);

/// As in "3 of 7 launches finished".
std::string progress_of(const Launches& job);

/// The warnings of several jobs, each once.
class JobWarnings {
 public:
  void add(const std::string& job, const std::vector<std::string>& warnings);
  /// One that is not every job's starts with those whose it is.
  [[nodiscard]] std::vector<std::string> sentences() const;

 private:
  std::vector<std::string> jobs_;
  std::vector<std::pair<std::string, std::string>> jobs_and_warnings_;
};

/// The rows' warnings, and one each for different contexts, incomplete launches, and failed or
/// unverified rows.
std::vector<std::string> launch_warnings(std::span<const Results> launches);

/// Several runs as one, with each back end's name followed by its run's.
Results join_runs(std::vector<Results> runs);

}  // namespace wirelap
