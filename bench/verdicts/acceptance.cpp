#include "verdicts/acceptance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/words.hpp"
#include "verdicts/coverage.hpp"
#include "verdicts/launches.hpp"
#include "verdicts/warnings.hpp"

namespace wirelap {
namespace {

/// A job's median, and each launch's own row of every case.
class JobRows {
 public:
  explicit JobRows(const Launches& job) : median(median_of(job)) {
    for (const Results& run : job.runs) {
      for (const Row& row : run.rows)
        rows_[row.key.text_with_ranks()].emplace_back(&row, hosts.size());
      hosts.push_back(ranks_by_host(run.context));
    }
  }

  /// Of the launches that have `row`'s case: how many ran where `rule` asks, and how many did not.
  [[nodiscard]] std::pair<std::size_t, std::size_t> placements(const Rule& rule,
                                                               const Row& row) const {
    std::pair<std::size_t, std::size_t> counts;
    for (const auto& [own, launch] : rows_.at(row.key.text_with_ranks()))
      ++(covers_placement(rule, *own, hosts[launch]) ? counts.first : counts.second);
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

RowCheck check_row(const Launches& job, const Row& row, const Rule& rule, std::size_t misplaced) {
  RowCheck check{&job, row.key, row.value(rule.metric)};
  if (row.status != Status::ok) {
    check.absence = fmt::format("{}: {}", name_of(row.status), row.reason);
    return check;
  }
  if (!check.value) {
    check.absence = "no value: the row lacks " + rule.metric;
    if (rule.metric == "time" && row.value("rank_mean_time"))
      check.absence += ", which is the slowest rank's; its log has only rank_mean_time";
    return check;
  }
  const auto margin_of = [allowed = rule.allowed()](double value) {
    const double margin = std::min(value - allowed.low, allowed.high - value);
    // A bound in other units than the figure's comes with a rounding error.
    return std::abs(margin) <= 1e-12 * std::abs(value) ? 0 : margin;
  };
  check.ci = row.metric(rule.metric)->ci;
  check.margin = margin_of(*check.value);
  check.shortfall = shortfall_of(row);
  if (rule.needs_verified && lacks_verification(row)) check.shortfall = "data not verified";
  if (misplaced > 0)
    check.shortfall = counted(misplaced, "launch", "launches") + " placed otherwise";
  if (!check.shortfall.empty()) return check;
  check.passes = *check.margin >= 0;
  check.borderline = check.ci && ((margin_of(check.ci->low) >= 0) != check.passes ||
                                  (margin_of(check.ci->high) >= 0) != check.passes);
  return check;
}

/// Also notes a reason why no row may match.
void add_rows(const Launches& job, const JobRows& rows, RuleCheck& check) {
  if (job.runs.empty() && check.rule.job)
    check.why_none = fmt::format("the job {} has no results", job.name);
  for (const Row& row : rows.median.rows) {
    if (!covers_case(check.rule, row)) continue;
    const auto [placed, misplaced] = rows.placements(check.rule, row);
    if (placed > 0) {
      check.rows.push_back(check_row(job, row, check.rule, misplaced));
    } else {
      const bool within = rows.hosts.front().size() > 1;
      check.why_none = fmt::format(
          "no row matches: {} had {}{}", job.name, describe_hosts(rows.hosts.front()),
          within && text_of(row.resolved, "across_hosts") == "false" ? ", with a pair inside one"
                                                                     : "");
    }
  }
}

std::string why_no_rows(const Rule& rule, std::span<const Launches> jobs) {
  std::vector<std::string> names;
  for (const Launches& job : jobs) add_once(names, lower_case(job.job));
  if (rule.job && std::ranges::count(names, rule.job) == 0)
    return fmt::format("no row matches: {}", unknown_word("job", *rule.job, names).what());
  for (const auto& [name, selector] : rule.selects) {
    if (!selector.fault.empty())
      return fmt::format("no row matches ({}: {})", name, selector.fault);
  }
  return "no row matches";
}

/// Every variant of a campaign must meet a rule, so one that lacks the others' rows misses it.
void add_absent_variants(std::span<const Launches> jobs, RuleCheck& check) {
  for (const Launches& job : jobs) {
    if (job.campaign.empty() || !covers_job(check.rule, job)) continue;
    const auto is_of_job = [&](const RowCheck& row) {
      return row.job->campaign == job.campaign && row.job->job == job.job;
    };
    const auto sibling = std::ranges::find_if(check.rows, is_of_job);
    if (sibling == check.rows.end() || std::ranges::count(check.rows, &job, &RowCheck::job) > 0)
      continue;
    RowCheck absent{&job, sibling->key};
    absent.absence = "no row: none of this variant matches";
    check.rows.push_back(std::move(absent));
  }
}

/// One row is enough for a list or a range, so what nobody measured would go unnoticed.
void warn_of_gaps(const RuleCheck& check, const std::string& what,
                  std::vector<std::string>& warnings) {
  if (check.rows.empty() || !check.rule.counts.contains(what)) return;
  for (const Range& range : check.rule.counts.at(what)) {
    std::set<std::uint64_t> found;
    for (const RowCheck& row : check.rows) {
      const auto count =
          what == "bytes" ? row.key.bytes.value_or(0) : static_cast<std::uint64_t>(row.key.ranks);
      if (range.holds(count)) found.insert(count);
    }
    const std::string start = fmt::format("'{}' asks for {} {}", check.rule.name, range.text, what);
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

/// What the rules cannot say: which rows failed, which were never checked, and what is missing.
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

Interval Rule::allowed() const {
  return {min ? min->value - tolerance * std::abs(min->value) : -HUGE_VAL,
          max ? max->value + tolerance * std::abs(max->value) : HUGE_VAL};
}

bool RuleCheck::passes() const {
  return !rows.empty() && std::ranges::all_of(rows, &RowCheck::passes);
}

bool RuleCheck::borderline() const {
  const auto surely_misses = [](const RowCheck& row) { return !row.passes && !row.borderline; };
  return std::ranges::any_of(rows, &RowCheck::borderline) &&
         std::ranges::none_of(rows, surely_misses);
}

const RowCheck* RuleCheck::worst() const {
  if (rows.empty()) return nullptr;
  return &*std::ranges::min_element(rows, {}, [](const RowCheck& row) {
    return std::pair(row.passes, row.margin.value_or(-HUGE_VAL));
  });
}

bool Acceptance::passes() const {
  return is_sound() && std::ranges::all_of(rules, &RuleCheck::passes);
}

Acceptance check_limits(std::span<const Launches> jobs, const std::vector<Rule>& rules) {
  Acceptance acceptance{jobs};
  for (const Rule& rule : rules) acceptance.rules.push_back({rule});
  JobWarnings warnings;
  for (const Launches& job : jobs) {
    const JobRows rows(job);
    for (RuleCheck& check : acceptance.rules) {
      if (covers_job(check.rule, job)) add_rows(job, rows, check);
    }
    add_faults(job, rows.median, acceptance);
    for (const std::string& failure : job.failures)
      acceptance.warnings.push_back(job.name + ": " + failure);
    warnings.add(job.name, warnings_of(rows.median));
  }
  std::ranges::move(warnings.sentences(), std::back_inserter(acceptance.warnings));
  for (RuleCheck& check : acceptance.rules) {
    if (!check.rows.empty()) check.why_none.clear();
    if (check.rows.empty() && check.why_none.empty())
      check.why_none = why_no_rows(check.rule, jobs);
    add_absent_variants(jobs, check);
    for (const char* what : {"bytes", "ranks"}) warn_of_gaps(check, what, acceptance.warnings);
  }
  return acceptance;
}

}  // namespace wirelap
