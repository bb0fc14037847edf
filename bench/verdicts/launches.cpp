#include "verdicts/launches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/results/facts.hpp>
#include <wirelap/results/statistics.hpp>

#include "base/grouped.hpp"
#include "base/words.hpp"
#include "results/imported.hpp"
#include "verdicts/contexts.hpp"
#include "verdicts/coverage.hpp"
#include "verdicts/paths.hpp"
#include "verdicts/warnings.hpp"

namespace wirelap {
namespace {

Row median_row(Rows rows, std::size_t launches, DeclaredFacts declared) {
  const Row& worst = *std::ranges::max(
      rows, {}, [](const Row* row) { return std::pair(row->status, row->has_wrong_data()); });
  if (worst.status != Status::ok) return worst;
  Row row = *std::ranges::max(
      rows, {}, [&](const Row* own) { return !shortfall_of(*own, declared).empty(); });
  row.samples.clear();
  row.per_rank.clear();
  for (const Row* own : rows) {
    for (const Warning& warning : own->warnings) add_once(row.warnings, warning);
    if (own->verified == false) row.verified = false;
  }
  merge_facts(row.resolved, rows, declared);
  forget_launch(row, declared);
  const std::optional<std::string> found = facts::found.find(row.resolved);
  const auto alike = static_cast<std::size_t>(std::ranges::count_if(
      rows, [&](const Row* own) { return facts::found.find(own->resolved) == found; }));
  // A log may have more runs of one program than of another.
  if (imported::is(row) && rows.size() == 1) return row;
  if (alike < launches && !imported::is(row)) {
    row.status = found ? Status::skipped : Status::failed;
    row.reason = fmt::format("only {} of {} launches {}", alike, launches,
                             found ? "found it" : "have this case");
    row.verified.reset();  // A failed row with `verified == false` would mean wrong data.
    row.metrics.clear();
  }
  for (auto& [name, metric] : row.metrics) {
    std::vector<double> values;
    for (const Row* own : rows) values.push_back(own->value(name).value_or(NAN));
    metric = summarize(values, metric.unit, metric.better);
    // With too few launches for a 95% interval, their range stands in for it.
    if (metric.value && !metric.ci)
      metric.ci = {std::ranges::min(values), std::ranges::max(values)};
  }
  return row;
}

/// Each case's rows over the launches, in order of first appearance.
std::vector<std::vector<const Row*>> by_case(std::span<const Results> launches) {
  std::vector<const Row*> rows;
  for (const Results& launch : launches) {
    for (const Row& row : launch.rows) rows.push_back(&row);
  }
  return grouped(rows, [](const Row* row) { return row->key.text_with_ranks(); });
}

}  // namespace

Results median_of(std::span<const Results> launches, DeclaredFacts declared) {
  if (launches.size() == 1) return launches.front();
  const MergedContext contexts = merge_contexts(launches);
  Results merged{contexts.context,
                 {},
                 std::ranges::all_of(launches, &Results::complete),
                 launches.front().name};
  facts::run::launches.set(merged.context.run, launches.size());
  for (const Results& launch : launches) {
    if (ranks_by_host(launch.context) != ranks_by_host(launches.front().context))
      facts::run::mixed_hosts.set(merged.context.run, true);
  }
  for (const auto& rows : by_case(launches)) {
    Row& row = merged.rows.emplace_back(median_row(rows, launches.size(), declared));
    if (!contexts.warning.empty()) row.warnings.emplace_back(contexts.warning);
  }
  return merged;
}

Results median_of(const Launches& job, DeclaredFacts declared) {
  Results median = job.runs.empty() ? Results{} : median_of(job.runs, declared);
  median.complete = median.complete && job.missing == 0;
  return median;
}

std::vector<Results> medians_of(std::vector<Launches> jobs, DeclaredFacts declared) {
  std::vector<Results> medians;
  for (Launches& job : jobs) {
    if (job.runs.empty()) continue;
    const bool is_its_own = job.runs.size() == 1 && job.missing == 0;
    Results& median =
        medians.emplace_back(is_its_own ? std::move(job.runs.front()) : median_of(job, declared));
    // Mark even a median of one launch, or a copy saved in the folder would count as a second.
    if (job.is_folder && (job.runs.size() > 1 || !imported::is(median.context)))
      median.context.run.emplace(facts::run::launches.name, job.runs.size());
    const bool labelled = !facts::run::label.text(median.context.run).empty();
    if (!job.campaign.empty() || (job.runs.size() > 1 && !labelled)) median.name = job.name;
  }
  return medians;
}

std::vector<std::string> faults_of(std::span<const Launches> jobs) {
  std::vector<std::string> faults;
  for (const Launches& job : jobs) {
    for (const std::string& failure : job.failures) faults.push_back(job.name + ": " + failure);
    if (job.missing > 0) faults.push_back(job.name + ": " + progress_of(job));
  }
  return faults;
}

std::string progress_of(const Launches& job) {
  return fmt::format("{} of {} finished", std::ranges::count(job.runs, true, &Results::complete),
                     counted(job.runs.size() + job.missing, "launch", "launches"));
}

void JobWarnings::add(const std::string& job, const std::vector<std::string>& warnings) {
  add_once(jobs_, job);
  for (const std::string& warning : warnings) jobs_and_warnings_.emplace_back(job, warning);
}

std::vector<std::string> JobWarnings::sentences() const {
  std::vector<std::string> all;
  for (const auto& alike :
       grouped(jobs_and_warnings_, [](const auto& own) { return own.second; })) {
    std::vector<std::string> jobs;
    for (const auto& own : alike) add_once(jobs, own.first);
    all.push_back((jobs.size() < jobs_.size() ? join(jobs) + ": " : "") + alike.front().second);
  }
  return all;
}

std::vector<std::string> launch_warnings(std::span<const Results> launches) {
  std::vector<std::string> warnings;
  std::ptrdiff_t failed = 0;
  std::ptrdiff_t unverified = 0;
  for (const Results& launch : launches) {
    for (const std::string& warning : row_warnings_of(launch)) add_once(warnings, warning);
    failed += std::ranges::count(launch.rows, Status::failed, &Row::status);
    unverified += std::ranges::count_if(launch.rows, &Row::is_unverified);
  }
  const MergedContext merged = merge_contexts(launches);
  for (const std::string& text : {facts::run::unsteady.text(merged.context.run), merged.warning}) {
    if (!text.empty()) warnings.push_back(text);
  }
  if (const auto cut = std::ranges::count(launches, false, &Results::complete); cut > 0) {
    warnings.push_back(fmt::format("{} of {} launches did not finish", cut, launches.size()));
  }
  if (failed > 0)
    warnings.push_back(fmt::format("{} rows failed; `wirelap report` tells why", failed));
  if (unverified > 0)
    warnings.push_back(fmt::format("the data of {} rows was not verified", unverified));
  return warnings;
}

Results join_runs(std::vector<Results> runs) {
  if (runs.size() == 1) return std::move(runs.front());
  Results merged{.complete = !runs.empty()};
  std::map<std::string, int> uses;
  for (Results& run : runs) {
    const int use = ++uses[run.name];
    const std::string name = use == 1 ? run.name : fmt::format("{} {}", run.name, use);
    merged.complete = merged.complete && run.complete;
    for (Row& row : run.rows) {
      row.key.backend = backend_of_run(row.key.backend, name);
      merged.rows.push_back(std::move(row));
    }
    facts::run::label.set(run.context.run, name);
    merged.merged_from.push_back(std::move(run.context));
  }
  return merged;
}

std::vector<AnyFact> facts_to_judge(const Registry& registry, std::span<const Launches> jobs) {
  std::vector<AnyFact> all = declared_facts(registry);
  const auto add_params_of = [&](const Row& row) {
    for (const auto& [name, asked] : row.key.params) {
      if (std::ranges::count(all, name, &AnyFact::name) == 0)
        all.emplace_back(Fact<double>{
            .name = name.c_str(), .merge = Merge::majority, .shortfall = Shortfall::if_smaller});
    }
  };
  for (const Launches& job : jobs) {
    for (const Results& run : job.runs) {
      for (const Row& row : run.rows) {
        if (registry.find_test(row.key.test) == nullptr) add_params_of(row);
      }
    }
  }
  return all;
}

}  // namespace wirelap
