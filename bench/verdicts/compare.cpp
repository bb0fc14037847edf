#include "verdicts/compare.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <wirelap/results/statistics.hpp>
#include <wirelap/results/with_barrier.hpp>

#include "base/words.hpp"
#include "results/imported.hpp"
#include "verdicts/case_verdict.hpp"
#include "verdicts/contexts.hpp"
#include "verdicts/job_cases.hpp"
#include "verdicts/launches.hpp"

namespace wirelap {
namespace {

using Matches = std::map<std::string, std::string>;

std::set<std::string> backends_of(std::span<const Launches> jobs) {
  std::set<std::string> names;
  for (const Launches& job : jobs) {
    for (const Results& launch : job.runs) {
      for (const Row& row : launch.rows) names.insert(row.key.backend);
    }
  }
  return names;
}

void check_matches(const Comparison& comparison) {
  for (const auto& [ours, theirs] : comparison.options.matches) {
    for (const auto& [name, side] : {std::pair{ours, comparison.base}, {theirs, comparison.next}}) {
      const std::set<std::string> known = backends_of(side.jobs);
      if (!known.contains(name))
        throw unknown_word("back end in --match", name, std::vector(known.begin(), known.end()));
    }
  }
}

/// Matches each base back end that `matches` lacks: by family if each side has exactly one of that
/// family, or else by name.
Matches match_backends(const std::set<std::string>& base, const std::set<std::string>& next,
                       Matches matches) {
  std::set<std::string> taken;
  for (const auto& [ours, theirs] : matches) taken.insert(theirs);
  for (const std::string& name : base) {
    const auto same_family = [&](const std::string& other) {
      return family_of(other) == family_of(name);
    };
    const bool one_each = std::ranges::count_if(base, same_family) == 1 &&
                          std::ranges::count_if(next, same_family) == 1;
    const std::string partner = one_each ? *std::ranges::find_if(next, same_family) : name;
    if (!taken.contains(partner)) matches.emplace(name, partner);
  }
  return matches;
}

/// Turns figures into the logarithms of costs. Figures that are not all above 0 have no ratio, so
/// their differences stand in: as they are for a plain number, and otherwise over the largest.
class CostScale {
 public:
  CostScale(const Metric& metric, std::vector<double> figures, const std::vector<double>& more)
      : sign_(metric.better == Better::higher ? -1 : 1) {
    figures.insert(figures.end(), more.begin(), more.end());
    const auto [low, high] = std::ranges::minmax(figures);
    if (low <= 0) unit_ = metric.unit == "1" || low == high ? 1 : std::max(-low, high);
  }

  [[nodiscard]] bool has_ratios() const { return !unit_; }
  double operator()(double figure) const {
    return sign_ * (unit_ ? figure / *unit_ : std::log(figure));
  }

 private:
  double sign_;
  std::optional<double> unit_;
};

std::optional<double> median_share_in_call(Rows rows) {
  std::vector<double> shares;
  for (const Row* row : rows) {
    if (const std::optional<double> share = share_in_call(*row)) shares.push_back(*share);
  }
  return shares.empty() ? std::nullopt : std::optional(median(shares));
}

/// How far the time with the barrier bears out the difference. All metrics of a time in the call
/// are in doubt if it does not, and so are the rates that follow from it.
WithBarrier judge_with_barrier(const CaseComparison& result, Rows base, Rows next) {
  const std::optional<double> faster = median_share_in_call(result.is_worse ? base : next);
  const std::optional<double> slower = median_share_in_call(result.is_worse ? next : base);
  if (!faster || !slower || !result.ratio || result.base.unit == "1" ||
      result.metric == time_with_barrier || result.metric == "barrier_time")
    return WithBarrier::agrees;
  const Interval ends = result.ci.value_or(Interval{*result.ratio, *result.ratio});
  const double ratio = result.is_worse ? 1 / *result.ratio : *result.ratio;
  if (is_faster_with_barrier(ratio, result.is_worse ? 1 / ends.low : ends.high, *faster, *slower))
    return WithBarrier::agrees;
  return saves_half_with_barrier(ratio, *faster, *slower) ? WithBarrier::doubtful
                                                          : WithBarrier::disagrees;
}

/// Each p-value with the index of its case in `Comparison::cases`.
using PValues = std::vector<std::pair<double, std::size_t>>;

/// Compares one job of each side.
class JobComparer {
 public:
  JobComparer(const Launches& base, const Launches& next, const Registry& registry,
              Comparison& comparison)
      : base_(base),
        next_(next),
        registry_(registry),
        comparison_(comparison),
        base_cases_(base, comparison.options.params_of_method),
        new_cases_(next, comparison.options.params_of_method),
        matches_(match_backends(backends_of({&base, 1}), backends_of({&next, 1}),
                                comparison.options.matches)),
        is_whole_(is_surely_whole(next)) {}

  void run(PValues& p_values) {
    std::set<std::string> compared;
    for (const CaseRows& ours : base_cases_.cases) {
      const CaseRows theirs = partner_of(ours);
      const Figure figure = figure_of(ours, theirs);
      if (figure.in(ours.rows).empty()) continue;
      count_loss(ours, theirs, figure);
      if (figure.in(theirs.distinct).empty() || figure.in(ours.distinct).empty()) {
        comparison_.only_base.push_back({base_.name, ours.key});
        continue;
      }
      compared.insert(theirs.key.text_with_ranks());
      if (!ours.far_apart.empty() || !theirs.far_apart.empty()) continue;  // That side has damage.
      for (const std::string& sentence :
           method_differences(ours, theirs, figure, comparison_.options.params_of_method))
        add_once(comparison_.methods, sentence);
      if (const std::optional<double> p = add_case(ours, theirs, figure))
        p_values.emplace_back(*p, comparison_.cases.size() - 1);
    }
    for (const CaseRows& theirs : new_cases_.cases) {
      if (!compared.contains(theirs.key.text_with_ranks()) &&
          !figure_of(theirs, theirs).in(theirs.rows).empty())
        comparison_.only_new.push_back({next_.name, theirs.key});
    }
  }

 private:
  [[nodiscard]] CaseRows partner_of(const CaseRows& ours) const {
    CaseKey twin = ours.key;
    twin.backend = matches_.contains(twin.backend) ? matches_.at(twin.backend) : "";
    const CaseRows theirs = new_cases_.find(twin, ours.is_imported());
    // If several base cases find the same new case, only the nearest is compared with it.
    CaseKey back = theirs.key;
    back.backend = ours.key.backend;
    return base_cases_.find(back, theirs.is_imported()).key == ours.key ? theirs : CaseRows{twin};
  }

  [[nodiscard]] Figure figure_of(const CaseRows& ours, const CaseRows& theirs) const {
    if (!comparison_.options.metric.empty())
      return {comparison_.options.metric, ours.is_imported() || theirs.is_imported()};
    const Test* test = registry_.find_test(ours.key.test);
    if (test != nullptr && test->compared_by) {
      Figure own = figure_for(test->compared_by(ours.key), ours, theirs);
      if (!own.in(ours.rows).empty() && !own.in(theirs.rows).empty()) return own;
    }
    return figure_for("time", ours, theirs);
  }

  /// Whether the new side shows that it was never meant to have the base's case.
  [[nodiscard]] bool is_left_out(const CaseRows& ours, const CaseRows& theirs) const {
    if (ours.is_discovered || is_whole_) return true;
    // A log has fewer back ends and modes than a run, and each of its cases only one partner.
    const bool is_log = !next_.runs.empty() && imported::is(next_.runs.front().context);
    return is_log && !ours.is_imported() &&
           (!new_cases_.has_series(theirs.key) || !new_cases_.find(theirs.key, false).rows.empty());
  }

  /// Counts a case that worked in the base as broken, skipped or lost, if it is in a new launch.
  void count_loss(const CaseRows& ours, const CaseRows& theirs, const Figure& figure) {
    const Rows rows = theirs.rows;
    const bool lacks_figures = figure.in(rows).size() < rows.size() && !theirs.is_discovered;
    if (std::ranges::count(rows, Status::failed, &Row::status) > 0) {
      ++comparison_.broken;
    } else if (std::ranges::count(rows, Status::skipped, &Row::status) > 0) {
      ++comparison_.skipped;
    } else if (std::ranges::count(next_.damage, Damage::incomplete, &Damage::kind) > 0 ||
               theirs.lacking > 0 || lacks_figures ||
               (rows.empty() && !is_left_out(ours, theirs))) {
      ++comparison_.lost;
    }
  }

  /// Empty if most launches have no partner, as those of a variant that was added later.
  [[nodiscard]] Costs rounds_of(const CaseRows& ours, const CaseRows& theirs, const Figure& figure,
                                const CostScale& scale) const {
    Costs rounds;
    const std::map<std::string, double> new_rounds = by_round(next_, theirs, figure);
    for (const auto& [round, value] : by_round(base_, ours, figure)) {
      if (!new_rounds.contains(round)) continue;
      rounds.base.push_back(scale(value));
      rounds.next.push_back(scale(new_rounds.at(round)));
    }
    return 2 * rounds.base.size() < std::min(ours.rows.size(), theirs.rows.size()) ? Costs{}
                                                                                   : rounds;
  }

  std::optional<double> add_case(const CaseRows& ours, const CaseRows& theirs,
                                 const Figure& figure) {
    // Only a time can be worked out for a row that lacks its metric.
    const auto having =
        std::ranges::find_if(ours.rows, [&](const Row* row) { return row->metric(figure.metric); });
    const Metric kind =
        having == ours.rows.end() ? time_metric({}) : *(*having)->metric(figure.metric);
    const auto middle = [&](const CaseRows& own, const Figure& which) {
      return summarize(which.in(own.rows), kind.unit, kind.better);
    };
    const Figure time = figure_for("time", ours, theirs);
    CaseComparison& result = comparison_.cases.emplace_back(
        CaseComparison{.job = base_.name,
                       .key = ours.key,
                       .new_backend = theirs.key.backend,
                       .metric = figure.metric,
                       .base = middle(ours, figure),
                       .next = middle(theirs, figure),
                       .base_time = middle(ours, time).value,
                       .new_time = middle(theirs, time).value,
                       .launches = std::min(ours.launches, theirs.launches)});
    Costs all{launch_figures(ours, figure), launch_figures(theirs, figure)};
    const CostScale scale(kind, all.base, all.next);
    const Costs rounds = rounds_of(ours, theirs, figure, scale);
    // A campaign has seen its rounds run, so there equal figures are no copies.
    if (!rounds.base.empty()) all = {figure.in(ours.rows), figure.in(theirs.rows)};
    for (std::vector<double>* side : {&all.base, &all.next})
      std::ranges::transform(*side, side->begin(), scale);
    const std::optional<double> p = weigh(all, rounds, comparison_.options.threshold, result);
    result.with_barrier = judge_with_barrier(result, ours.rows, theirs.rows);
    if (!scale.has_ratios()) {
      result.ratio.reset();
      result.ci.reset();
      result.middle_and_all.reset();
    }
    return p;
  }

  const Launches& base_;
  const Launches& next_;
  const Registry& registry_;
  Comparison& comparison_;
  JobCases base_cases_;
  JobCases new_cases_;
  Matches matches_;
  bool is_whole_;
};

/// Pairs the sides' jobs. `none` stands in for a job that a side lacks.
std::vector<std::pair<const Launches*, const Launches*>> meet_jobs(std::span<const Launches> base,
                                                                   std::span<const Launches> next,
                                                                   const Launches& none) {
  if (base.size() == 1 && next.size() == 1) return {{base.data(), next.data()}};
  std::vector<std::pair<const Launches*, const Launches*>> pairs;
  for (const Launches& ours : base) {
    const auto theirs = std::ranges::find(next, ours.name, &Launches::name);
    pairs.emplace_back(&ours, theirs == next.end() ? &none : &*theirs);
  }
  for (const Launches& theirs : next) {
    if (std::ranges::count(base, theirs.name, &Launches::name) == 0)
      pairs.emplace_back(&none, &theirs);
  }
  return pairs;
}

/// Adds what holds whatever the other side has: the side's damage and its warnings.
void add_faults(const Contender& side, const std::string& which, Comparison& comparison) {
  JobWarnings warnings;
  for (const Launches& job : side.jobs) {
    const std::string whose = which + ": " + (side.jobs.size() > 1 ? job.name + ": " : "");
    for (const Damage& damage : job.damage)
      comparison.damage.push_back({damage.kind, whose + damage.text});
    warnings.add(job.name, warnings_of(job));
    std::size_t failed = 0;
    std::size_t unverified = 0;
    for (const Results& launch : job.runs) {
      failed +=
          static_cast<std::size_t>(std::ranges::count(launch.rows, Status::failed, &Row::status));
      unverified +=
          static_cast<std::size_t>(std::ranges::count_if(launch.rows, &Row::is_unverified));
    }
    if (failed > 0)
      warnings.add(job.name, {counted(failed, "row") + " failed; `wirelap report` tells why"});
    if (unverified > 0)
      warnings.add(job.name, {"the data of " + counted(unverified, "row") + " was not verified"});
  }
  for (const std::string& warning : warnings.sentences())
    comparison.warnings.push_back(which + ": " + warning);
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array names{"slower", "faster", "unclear", "same"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::size_t Comparison::count(Verdict verdict) const {
  return static_cast<std::size_t>(std::ranges::count(cases, verdict, &CaseComparison::verdict));
}

bool Comparison::is_paired() const {
  return std::ranges::any_of(cases, [](const CaseComparison& own) { return own.rounds > 0; });
}

std::size_t Comparison::launches() const {
  return cases.empty() ? 0 : std::ranges::min(cases, {}, &CaseComparison::launches).launches;
}

Comparison compare(const Contender& base, const Contender& next, const CompareOptions& options,
                   const Registry& registry) {
  Comparison comparison{base, next, options};
  check_matches(comparison);
  add_faults(base, "base", comparison);
  add_faults(next, "new", comparison);
  std::ranges::stable_sort(comparison.damage, {}, &Damage::kind);
  for (const Launches& job : next.jobs)
    comparison.wrong_data +=
        static_cast<std::size_t>(std::ranges::count(job.damage, Damage::wrong_data, &Damage::kind));
  PValues p_values;
  JobWarnings differences;
  const Launches none;
  for (const auto& [ours, theirs] : meet_jobs(base.jobs, next.jobs, none)) {
    JobComparer(*ours, *theirs, registry, comparison).run(p_values);
    if (ours->runs.empty() || theirs->runs.empty()) continue;
    differences.add(ours->name, differences_of(merge_contexts(ours->runs).context,
                                               merge_contexts(theirs->runs).context));
  }
  comparison.differences = differences.sentences();

  // Holm's correction: the chance of any false alarm in the whole comparison is at most `level`.
  const double level = 0.05 / static_cast<double>(options.siblings);
  std::ranges::sort(p_values);
  for (std::size_t left = p_values.size(); const auto& [p, index] : p_values) {
    if (p * static_cast<double>(left--) > level) break;
    CaseComparison& result = comparison.cases[index];
    result.verdict = result.is_worse ? Verdict::slower : Verdict::faster;
  }
  for (CaseComparison& result : comparison.cases) {
    const bool is_faster = result.verdict == Verdict::faster;
    if (!is_faster && result.verdict != Verdict::slower) result.with_barrier = WithBarrier::agrees;
    // A doubt is no reason to let a slowdown pass.
    if (result.with_barrier >= (is_faster ? WithBarrier::doubtful : WithBarrier::disagrees))
      result.verdict = Verdict::unclear;
  }
  return comparison;
}

}  // namespace wirelap
