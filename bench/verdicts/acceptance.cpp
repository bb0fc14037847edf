#include "verdicts/acceptance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/words.hpp"
#include "verdicts/contexts.hpp"
#include "verdicts/launches.hpp"
#include "verdicts/obligation.hpp"

namespace wirelap {
namespace {

/// A job's cases, ready for any clause.
struct JobEvidence {
  JobEvidence(const Launches& own, const Registry& registry) : job(&own), cases(cases_of(own)) {
    for (const CaseRows& rows : cases) medians.push_back(median_of(rows, registry));
    for (const Results& run : own.runs) placements.push_back(placement_of(run.context));
  }

  const Launches* job;
  std::vector<CaseRows> cases;
  std::vector<Row> medians;           ///< One for each case.
  std::vector<Placement> placements;  ///< One for each run.
};

/// A row without a size, such as a barrier's, has no data to verify.
bool lacks_verification(const Row& row) {
  return !row.verified.value_or(row.key.bytes.value_or(0) == 0);
}

double margin_of(const Clause& clause, double value) {
  const double margin = std::min(value - clause.allowed().low, clause.allowed().high - value);
  // A bound in other units than the figure's comes with a rounding error.
  return std::abs(margin) <= 1e-12 * std::abs(value) ? 0 : margin;
}

/// Holds one clause to the jobs of one subject.
class ClauseJudge {
 public:
  ClauseJudge(const Clause& clause, const Registry& registry, const ChosenParams& chosen)
      : clause_(clause),
        registry_(registry),
        obligation_(clause, registry, chosen),
        check_{&clause} {
    const auto picks_ranks = [](const auto& own) { return own.second.picks_ranks; };
    counts_all_groups_ = clause.counts.size() == clause.counts.count("bytes") ||
                         std::ranges::any_of(clause.selects, picks_ranks);
  }

  void add(const JobEvidence& evidence) {
    const Launches& job = *evidence.job;
    add_once(job_names_, lower_case(job.job));
    if (!covers_job(clause_, job)) return;
    if (job.runs.empty() && clause_.job)
      why_none_ = fmt::format("the job {} has no results", job.name);
    for (std::size_t index = 0; index < evidence.cases.size(); ++index) {
      if (!evidence.cases[index].is_rare)
        add_case(evidence, evidence.cases[index], evidence.medians[index]);
    }
  }

  ClauseCheck finish() {
    check_.gaps = check_.rows.empty() ? std::vector{why_no_rows()} : obligation_.gaps();
    return std::move(check_);
  }

 private:
  /// How a case's launches stand to the clause.
  struct Tally {
    std::size_t outside = 0;
    std::string unknown{};  ///< What a launch does not tell.
    Extent extent{};
  };

  [[nodiscard]] Tally tally_of(const JobEvidence& evidence, const CaseRows& own) {
    Tally tally;
    for (std::size_t index = 0; index < own.rows.size(); ++index) {
      const Row& row = *own.rows[index];
      const Known selected = covers_series(clause_, row, registry_);
      Known placed = Known::yes;
      if (selected != Known::no && asks_for_extent(clause_)) {
        tally.extent =
            extent_of(row, evidence.placements[own.runs[index]], registry_, counts_all_groups_);
        placed = covers_extent(clause_, tally.extent);
      }
      if (std::min(selected, placed) == Known::no) {
        ++tally.outside;
      } else if (placed == Known::unknown) {
        tally.unknown = tally.extent.ranks ? "hosts unknown" : "ranks unknown";
      } else if (selected == Known::unknown) {
        tally.unknown = "options unknown";
      }
    }
    return tally;
  }

  void add_case(const JobEvidence& evidence, const CaseRows& own, const Row& median) {
    const bool has_size = covers_size(clause_, own.key);
    if (!has_size && !(own.is_imported() && own.key.bytes && median.value(clause_.metric))) return;
    const Tally tally = tally_of(evidence, own);
    if (tally.outside == own.rows.size()) {
      const Extent& extent = tally.extent;
      if (has_size && extent.ranks) {
        why_none_ = fmt::format(
            "no row matches: {} had {}{}", evidence.job->name, extent.text(),
            extent.hosts() > 1U && extent.across_hosts == false ? ", with traffic inside one" : "");
      }
    } else if (has_size) {
      obligation_.add(own, tally.extent);
      check_.rows.push_back(check_row(*evidence.job, own, median, tally));
    } else {
      obligation_.add_smaller(own);
    }
  }

  [[nodiscard]] RowCheck check_row(const Launches& job, const CaseRows& own, const Row& median,
                                   const Tally& tally) const {
    RowCheck check{&job, own.key, own.launches, own.is_discovered};
    if (median.status != Status::ok) {
      check.absence = Absence{std::string(name_of(median.status)), median.reason};
      return check;
    }
    check.value = median.value(clause_.metric);
    if (!check.value) {
      check.absence = Absence{"no value", "the row lacks " + clause_.metric};
      if (clause_.metric == "time" && median.value("rank_mean_time"))
        check.absence->why += ", which is the slowest rank's; its log has only rank_mean_time";
      return check;
    }
    check.ci = median.metric(clause_.metric)->ci;
    check.margin = margin_of(clause_, *check.value);
    const auto meets = [&](double value) { return margin_of(clause_, value) >= 0; };
    check.straddles = check.ci && (meets(check.ci->low) != meets(*check.value) ||
                                   meets(check.ci->high) != meets(*check.value));
    check.shortfall = shortfall_in(job, median, tally);
    if (check.passes() && !meets(median_of(own.distinct, clause_.metric).value.value_or(NAN)))
      check.shortfall = "met only by repeats";
    return check;
  }

  [[nodiscard]] std::string shortfall_in(const Launches& job, const Row& median,
                                         const Tally& tally) const {
    if (std::ranges::count(job.damage, Damage::other_job, &Damage::kind) > 0)
      return "of another job";
    if (tally.outside > 0) return counted(tally.outside, "launch", "launches") + " ran otherwise";
    if (!tally.unknown.empty()) return tally.unknown;
    if (clause_.needs_verified && lacks_verification(median)) return "data not verified";
    return shortfall_of(median, registry_);
  }

  [[nodiscard]] std::string why_no_rows() const {
    if (!why_none_.empty()) return why_none_;
    if (clause_.job && std::ranges::count(job_names_, clause_.job) == 0)
      return fmt::format("no row matches: {}",
                         unknown_word("job", *clause_.job, job_names_).what());
    for (const auto& [name, selector] : clause_.selects) {
      if (!selector.fault.empty())
        return fmt::format("no row matches ({}: {})", name, selector.fault);
    }
    return "no row matches";
  }

  const Clause& clause_;
  const Registry& registry_;
  Obligation obligation_;
  ClauseCheck check_;
  std::vector<std::string> job_names_;
  std::string why_none_;
  /// The clause counts no ranks or hosts, or itself says how they are grouped.
  bool counts_all_groups_ = false;
};

/// A clause spares a subject that need not have its job. One for a variant of a campaign spares
/// that campaign's other variants, and no other subject.
bool is_spared(const Subject& subject, const Clause& clause, std::span<const Subject> all) {
  if (std::ranges::count(subject.jobs_not_owed, clause.job, lower_case) > 0) return true;
  if (!clause.variant || is_of_variant(subject.jobs.front(), *clause.variant)) return false;
  const std::filesystem::path& home = subject.jobs.front().home;
  return !home.empty() && std::ranges::any_of(all, [&](const Subject& other) {
    const Launches& job = other.jobs.front();
    return job.home.parent_path() == home.parent_path() && is_of_variant(job, *clause.variant);
  });
}

/// Records what holds whatever the clauses: the job's damage, and its failed and unverified rows.
void add_faults(const JobEvidence& evidence, const std::string& whose, Scorecard& card) {
  for (const Damage& damage : evidence.job->damage)
    card.damage.push_back({damage.kind, whose + damage.text});
  for (const Row& row : evidence.medians) {
    if (row.status == Status::failed && !row.has_wrong_data())
      card.failed.push_back(whose + row.key.text() + ": " + row.reason);
    card.unverified += row.is_unverified() ? 1U : 0U;
  }
  card.rows += evidence.medians.size();
}

std::vector<std::string> warnings_about(const JobEvidence& evidence) {
  std::vector<std::string> warnings = warnings_of(*evidence.job);
  if (const auto rare = std::ranges::count_if(evidence.cases, &CaseRows::is_rare); rare > 0) {
    warnings.push_back(
        fmt::format("{} that no more than half of the launches discovered {} not judged",
                    counted(static_cast<std::size_t>(rare), "row"), rare > 1 ? "are" : "is"));
  }
  return warnings;
}

}  // namespace

Interval Clause::allowed() const {
  return {min ? min->value - tolerance * std::abs(min->value) : -HUGE_VAL,
          max ? max->value + tolerance * std::abs(max->value) : HUGE_VAL};
}

bool ClauseCheck::passes() const {
  return !rows.empty() && gaps.empty() && std::ranges::all_of(rows, &RowCheck::passes);
}

bool ClauseCheck::borderline() const {
  const auto surely_misses = [](const RowCheck& row) { return !row.passes() && !row.borderline(); };
  return gaps.empty() && std::ranges::any_of(rows, &RowCheck::borderline) &&
         std::ranges::none_of(rows, surely_misses);
}

const RowCheck* ClauseCheck::worst() const {
  if (rows.empty()) return nullptr;
  return &*std::ranges::min_element(rows, {}, [](const RowCheck& row) {
    return std::pair(row.passes(), row.margin.value_or(-HUGE_VAL));
  });
}

bool Scorecard::passes() const {
  return damage.empty() && regression.empty() && std::ranges::all_of(clauses, &ClauseCheck::passes);
}

std::size_t Scorecard::launches() const {
  std::set<std::size_t> counts;
  for (const ClauseCheck& check : clauses) {
    for (const RowCheck& row : check.rows)
      counts.insert(row.is_discovered ? launches_behind(*row.job) : row.launches);
  }
  if (counts.empty()) {
    for (const Launches& job : subject->jobs) counts.insert(launches_behind(job));
  }
  counts.erase(0);
  return counts.empty() ? 0 : *counts.begin();
}

bool Acceptance::passes() const {
  return !subjects.empty() && std::ranges::all_of(subjects, &Scorecard::passes);
}

JobPicking ways_to_pick_jobs(std::span<const Clause> clauses) {
  JobPicking picking{false, false, false};
  std::set<std::string> extents;
  for (const Clause& clause : clauses) {
    picking.by_name = picking.by_name || clause.job;
    picking.by_backend = picking.by_backend || clause.selects.contains("backend");
    std::string extent = clause.across_hosts ? fmt::format("{}", *clause.across_hosts) : "";
    for (const auto& [what, ranges] : clause.counts) {
      if (what == "bytes") continue;
      picking.by_extent = picking.by_extent || ranges.size() > 1 || ranges.front().has_two_ends;
      extent += what + ranges.front().text;
    }
    extents.insert(extent);
  }
  picking.by_extent = picking.by_extent || extents.size() > 1;
  return picking;
}

Acceptance judge(std::span<const Subject> subjects, std::span<const Clause> clauses,
                 const Registry& registry) {
  Acceptance acceptance{{subjects.front().jobs.data(), std::to_address(subjects.back().jobs.end())},
                        clauses};
  const ChosenParams chosen(registry);
  for (const Subject& subject : subjects) {
    Scorecard& card = acceptance.subjects.emplace_back(Scorecard{&subject, {}, subject.damage});
    std::vector<ClauseJudge> judges;
    for (const Clause& clause : clauses) {
      if (!is_spared(subject, clause, subjects)) judges.emplace_back(clause, registry, chosen);
    }
    JobWarnings warnings;
    for (const Launches& job : subject.jobs) {
      const JobEvidence evidence(job, registry);
      for (ClauseJudge& own : judges) own.add(evidence);
      add_faults(evidence, acceptance.jobs.size() > 1 ? job.name + ": " : "", card);
      warnings.add(job.name, warnings_about(evidence));
    }
    for (ClauseJudge& own : judges) card.clauses.push_back(own.finish());
    std::ranges::stable_sort(card.damage, {}, &Damage::kind);
    card.warnings = warnings.sentences();
  }
  return acceptance;
}

}  // namespace wirelap
