#include "verdicts/acceptance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"
#include "verdicts/coverage.hpp"
#include "verdicts/launches.hpp"
#include "verdicts/warnings.hpp"

namespace wirelap {
namespace {

/// A job's median, and each launch's own row of every case.
class JobRows {
 public:
  JobRows(const Launches& job, DeclaredFacts declared) : median(median_of(job, declared)) {
    for (const Results& run : job.runs) {
      for (const Row& row : run.rows)
        rows_[row.key.text_with_ranks()].emplace_back(&row, hosts.size());
      hosts.push_back(ranks_by_host(run.context));
    }
  }

  /// Counts the launches with `row`'s case whose ranks were placed as `clause` asks (first), and
  /// those placed otherwise (second).
  [[nodiscard]] std::pair<std::size_t, std::size_t> placements(const Clause& clause,
                                                               const Row& row) const {
    std::pair<std::size_t, std::size_t> counts;
    for (const auto& [own, launch] : rows_.at(row.key.text_with_ranks()))
      ++(covers_placement(clause, *own, hosts[launch]) ? counts.first : counts.second);
    return counts;
  }

  Results median;
  std::vector<RanksByHost> hosts;

 private:
  std::map<std::string, std::vector<std::pair<const Row*, std::size_t>>> rows_;
};

/// A row without a size, such as a barrier's, has no data to verify.
bool lacks_verification(const Row& row) {
  return !row.verified.value_or(row.key.bytes.value_or(0) == 0);
}

RowCheck check_row(const Launches& job, const Row& row, const Clause& clause, std::size_t misplaced,
                   DeclaredFacts declared) {
  RowCheck check{&job, row.key, row.value(clause.metric)};
  if (row.status != Status::ok) {
    check.absence = Absence{std::string(name_of(row.status)), row.reason};
    return check;
  }
  if (!check.value) {
    check.absence = Absence{"no value", "the row lacks " + clause.metric};
    if (clause.metric == "time" && row.value("rank_mean_time"))
      check.absence->why += ", which is the slowest rank's; its log has only rank_mean_time";
    return check;
  }
  const auto margin_of = [allowed = clause.allowed()](double value) {
    const double margin = std::min(value - allowed.low, allowed.high - value);
    // A bound in other units than the figure's comes with a rounding error.
    return std::abs(margin) <= 1e-12 * std::abs(value) ? 0 : margin;
  };
  check.ci = row.metric(clause.metric)->ci;
  check.margin = margin_of(*check.value);
  check.shortfall = shortfall_of(row, declared);
  if (clause.needs_verified && lacks_verification(row)) check.shortfall = "data not verified";
  if (misplaced > 0)
    check.shortfall = counted(misplaced, "launch", "launches") + " placed otherwise";
  if (!check.shortfall.empty()) return check;
  check.passes = *check.margin >= 0;
  check.borderline = check.ci && ((margin_of(check.ci->low) >= 0) != check.passes ||
                                  (margin_of(check.ci->high) >= 0) != check.passes);
  return check;
}

/// Adds the job's rows that the clause covers. Also sets `why_none`, in case no job has any.
void add_rows(const Launches& job, const JobRows& rows, DeclaredFacts declared,
              ClauseCheck& check) {
  if (job.runs.empty() && check.clause.job)
    check.why_none = fmt::format("the job {} has no results", job.name);
  for (const Row& row : rows.median.rows) {
    if (!covers_case(check.clause, row)) continue;
    const auto [placed, misplaced] = rows.placements(check.clause, row);
    if (placed > 0) {
      check.rows.push_back(check_row(job, row, check.clause, misplaced, declared));
    } else {
      const bool within = rows.hosts.front().size() > 1;
      check.why_none = fmt::format(
          "no row matches: {} had {}{}", job.name, describe_hosts(rows.hosts.front()),
          within && facts::across_hosts.find(row.resolved) == false ? ", with a pair inside one"
                                                                    : "");
    }
  }
}

std::string why_no_rows(const Clause& clause, std::span<const Launches> jobs) {
  std::vector<std::string> names;
  for (const Launches& job : jobs) add_once(names, lower_case(job.job));
  if (clause.job && std::ranges::count(names, clause.job) == 0)
    return fmt::format("no row matches: {}", unknown_word("job", *clause.job, names).what());
  for (const auto& [name, selector] : clause.selects) {
    if (!selector.fault.empty())
      return fmt::format("no row matches ({}: {})", name, selector.fault);
  }
  return "no row matches";
}

/// Every variant of a campaign must meet a clause, so one that lacks the others' rows misses it.
void add_absent_variants(std::span<const Launches> jobs, ClauseCheck& check) {
  for (const Launches& job : jobs) {
    if (job.campaign.empty() || !covers_job(check.clause, job)) continue;
    const auto is_of_job = [&](const RowCheck& row) {
      return row.job->campaign == job.campaign && row.job->job == job.job;
    };
    const auto sibling = std::ranges::find_if(check.rows, is_of_job);
    if (sibling == check.rows.end() || std::ranges::count(check.rows, &job, &RowCheck::job) > 0)
      continue;
    RowCheck absent{&job, sibling->key};
    absent.absence = Absence{"no row", "none of this variant matches"};
    check.rows.push_back(std::move(absent));
  }
}

/// One row is enough to meet a clause with a list or a range of `what` ("bytes" or "ranks"), so
/// this warns of the values that no row has.
void warn_of_gaps(const ClauseCheck& check, const std::string& what,
                  std::vector<std::string>& warnings) {
  if (check.rows.empty() || !check.clause.counts.contains(what)) return;
  for (const Range& range : check.clause.counts.at(what)) {
    std::set<std::uint64_t> found;
    for (const RowCheck& row : check.rows) {
      const auto count =
          what == "bytes" ? row.key.bytes.value_or(0) : static_cast<std::uint64_t>(row.key.ranks);
      if (range.holds(count)) found.insert(count);
    }
    const std::string start =
        fmt::format("'{}' asks for {} {}", check.clause.name, range.text, what);
    if (found.empty()) {
      warnings.push_back(start + ", which no row has");
    } else if (range.text.find(':') != std::string::npos &&
               (*found.begin() / 2 >= std::max<std::uint64_t>(range.low, 1) ||
                *found.rbegin() <= range.high / 2)) {
      warnings.push_back(fmt::format("{}, and the rows reach only from {} to {}", start,
                                     *found.begin(), *found.rbegin()));
    }
  }
}

/// Records, whatever the clauses, the job's failed and unverified rows and whether it finished.
void add_faults(const Launches& job, const Results& median, Acceptance& acceptance) {
  const std::string whose = acceptance.jobs.size() > 1 ? job.name + ": " : "";
  for (const Row& row : median.rows) {
    if (row.status != Status::failed) continue;
    (row.has_wrong_data() ? acceptance.wrong_data : acceptance.failed)
        .push_back(whose + row.key.text() + ": " + row.reason);
  }
  acceptance.rows += median.rows.size();
  acceptance.unverified +=
      static_cast<std::size_t>(std::ranges::count_if(median.rows, &Row::is_unverified));
  if (!median.complete) acceptance.unfinished.push_back(job.name + ": " + progress_of(job));
}

}  // namespace

Interval Clause::allowed() const {
  return {min ? min->value - tolerance * std::abs(min->value) : -HUGE_VAL,
          max ? max->value + tolerance * std::abs(max->value) : HUGE_VAL};
}

bool ClauseCheck::passes() const {
  return !rows.empty() && std::ranges::all_of(rows, &RowCheck::passes);
}

bool ClauseCheck::borderline() const {
  const auto surely_misses = [](const RowCheck& row) { return !row.passes && !row.borderline; };
  return std::ranges::any_of(rows, &RowCheck::borderline) &&
         std::ranges::none_of(rows, surely_misses);
}

const RowCheck* ClauseCheck::worst() const {
  if (rows.empty()) return nullptr;
  return &*std::ranges::min_element(rows, {}, [](const RowCheck& row) {
    return std::pair(row.passes, row.margin.value_or(-HUGE_VAL));
  });
}

bool Acceptance::passes() const {
  return is_sound() && std::ranges::all_of(clauses, &ClauseCheck::passes);
}

Acceptance check_clauses(std::span<const Launches> jobs, const std::vector<Clause>& clauses,
                         DeclaredFacts declared) {
  Acceptance acceptance{jobs};
  for (const Clause& clause : clauses) acceptance.clauses.push_back({clause});
  JobWarnings warnings;
  for (const Launches& job : jobs) {
    const JobRows rows(job, declared);
    for (ClauseCheck& check : acceptance.clauses) {
      if (covers_job(check.clause, job)) add_rows(job, rows, declared, check);
    }
    add_faults(job, rows.median, acceptance);
    for (const std::string& failure : job.failures)
      acceptance.warnings.push_back(job.name + ": " + failure);
    warnings.add(job.name, texts_of(warnings_of(rows.median)));
  }
  std::ranges::move(warnings.sentences(), std::back_inserter(acceptance.warnings));
  for (ClauseCheck& check : acceptance.clauses) {
    if (!check.rows.empty()) check.why_none.clear();
    if (check.rows.empty() && check.why_none.empty())
      check.why_none = why_no_rows(check.clause, jobs);
    add_absent_variants(jobs, check);
    for (const char* what : {"bytes", "ranks"}) warn_of_gaps(check, what, acceptance.warnings);
  }
  return acceptance;
}

}  // namespace wirelap
