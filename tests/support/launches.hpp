#pragma once

// Made-up results, for the tests of comparisons and clauses.

#include <string>
#include <vector>

#include "reports/verdicts.hpp"
#include "support/measure.hpp"
#include "verdicts/acceptance.hpp"
#include "verdicts/compare.hpp"
#include "verdicts/launches.hpp"

namespace wirelap::test {

inline Row timed_row(std::string backend, std::uint64_t bytes, double time) {
  return {.key = {"latency", "send", std::move(backend), Mode::blocking, bytes, 2},
          .metrics = {{"time", {"s", Better::lower, time, Interval{0.98 * time, 1.02 * time}}}}};
}

/// A job with a launch for each of `runs`. Jobs of the same `campaign` are compared round by round.
inline Launches job_of(std::vector<Results> runs, const std::string& name = "job",
                       const std::string& campaign = "") {
  Launches job{.name = name, .job = name, .campaign = campaign, .runs = std::move(runs)};
  for (std::size_t round = 1; round <= job.runs.size(); ++round)
    job.files.emplace_back(std::to_string(round) + ".json");
  return job;
}

/// `job` as a reader would give it, where `missing` more launches were planned.
inline Launches with_damage(Launches job, std::size_t missing = 0) {
  find_damage(job, 0, missing);
  return job;
}

inline Results median_of(std::vector<Results> runs) {
  return medians_of({job_of(std::move(runs))}, standard_tests()).at(0);
}

/// A comparison, and the launches that it points into.
struct Compared {
  Compared(Launches base_job, Launches new_job, const CompareOptions& options = {})
      : base(std::move(base_job)),
        next(std::move(new_job)),
        result(compare({"old", {&base, 1}}, {"new", {&next, 1}}, options, standard_tests())) {}
  Compared(std::vector<Results> base_runs, std::vector<Results> new_runs,
           const CompareOptions& options = {})
      : Compared(job_of(std::move(base_runs)), job_of(std::move(new_runs)), options) {}
  Compared(const Compared&) = delete;

  const Comparison* operator->() const { return &result; }
  [[nodiscard]] std::string text() const { return write_table(std::array{assessment_of(result)}); }

  Launches base;
  Launches next;
  Comparison result;
};

inline std::vector<Clause> clauses_in(const std::string& text,
                                      std::span<const Launches> jobs = {}) {
  const TomlValue root = parse_toml(text, "l.toml");
  return read_clauses(*root.entries({"limit"}).at("limit"), standard_tests(), jobs);
}

/// The verdict on some jobs, and all that it points into.
struct Judged {
  Judged(std::vector<Launches> own, const std::string& limits)
      : jobs(std::move(own)),
        clauses(clauses_in(limits, jobs)),
        subjects(subjects_of(jobs)),
        result(judge(subjects, clauses, standard_tests())) {}
  Judged(const Judged&) = delete;

  [[nodiscard]] const ClauseCheck& first() const { return result.subjects.at(0).clauses.at(0); }

  std::vector<Launches> jobs;
  std::vector<Clause> clauses;
  std::vector<Subject> subjects;
  Acceptance result;
};

}  // namespace wirelap::test
