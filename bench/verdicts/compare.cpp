#include "verdicts/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/words.hpp"
#include "verdicts/contexts.hpp"
#include "verdicts/job_cases.hpp"
#include "verdicts/launches.hpp"
#include "verdicts/ratio_test.hpp"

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

/// Counts a case that worked in the base as broken, skipped or lost, if it was in a new launch.
void count_loss(const CaseRows& next, const Launches& job, Comparison& comparison) {
  const Rows rows = next.rows;
  const auto unfinished = std::ranges::count(job.runs, false, &Results::complete);
  if (std::ranges::count(rows, Status::failed, &Row::status) > 0) {
    ++comparison.broken;
  } else if (std::ranges::count(rows, Status::skipped, &Row::status) > 0) {
    ++comparison.skipped;
  } else if (job.lost > 0 || next.of_unfinished < unfinished) {
    ++comparison.lost;
  }
}

/// Fills in `result`. Returns its p-value, or nothing if there are too few launches.
std::optional<double> compare_case(const CaseTimes& base, const CaseTimes& next, double threshold,
                                   CaseComparison& result) {
  std::vector<double> ours;
  std::vector<double> theirs;
  for (const auto& [round, log] : base.by_round) {
    if (!next.by_round.contains(round)) continue;
    ours.push_back(log);
    theirs.push_back(next.by_round.at(round));
  }
  // A launch that was made up later, or of an added variant, has no partner in its round. If most
  // lack one, the sides are compared unpaired.
  if (2 * ours.size() < std::min(base.logs.size(), next.logs.size())) ours.clear();
  const RatioEstimate estimate =
      ours.empty() ? estimate_unpaired(base.logs, next.logs) : estimate_paired(ours, theirs);
  result.base_time = std::exp(estimate.base);
  result.new_time = std::exp(estimate.next);
  result.rounds = ours.size();
  result.trimmed = estimate.trimmed;
  if (estimate.freedom == 0) return std::nullopt;
  result.ci = estimate.interval();
  const double most = 1 + threshold;
  if (result.ci->low >= 1 / most && result.ci->high <= most) {
    // Trimming must not make a variant that is slow only now and then read as `same`.
    const double of_all = estimate.trimmed > 0 ? estimate_unpaired(ours, theirs).ratio() : 1;
    if (of_all >= 1 / most && of_all <= most) {
      result.verdict = Verdict::same;
    } else {
      result.ratio_of_all = of_all;
    }
  }
  return estimate.p_value(threshold);
}

/// Each p-value with the index of its case in `Comparison::cases`.
using PValues = std::vector<std::pair<double, std::size_t>>;

void compare_job(const Launches& base, const Launches& next, Comparison& comparison,
                 PValues& p_values) {
  const Matches matches =
      match_backends(backends_of({&base, 1}), backends_of({&next, 1}), comparison.options.matches);

  const JobCases base_cases(base, comparison.options.params_of_method);
  const JobCases new_cases(next, comparison.options.params_of_method);
  std::set<std::string> compared;
  for (const CaseRows& ours : base_cases.cases) {
    if (!ours.has_a_time()) continue;
    CaseKey twin = ours.key;
    twin.backend = matches.contains(twin.backend) ? matches.at(twin.backend) : "";
    CaseRows theirs = new_cases.find(twin, ours.is_imported());
    // If several base cases find the same new case, only the nearest is compared with it.
    CaseKey back = theirs.key;
    back.backend = ours.key.backend;
    if (base_cases.find(back, theirs.is_imported()).key != ours.key) theirs = {twin};
    count_loss(theirs, next, comparison);
    const Figure figure = figure_for(ours, theirs);
    const CaseTimes before(ours, figure);
    const CaseTimes after(theirs, figure);
    if (before.logs.empty() || after.logs.empty()) {
      comparison.only_base.push_back({base.name, ours.key});
      continue;
    }
    compared.insert(theirs.key.text_with_ranks());
    for (const std::string& sentence :
         method_differences(ours, theirs, figure, comparison.options.params_of_method))
      add_once(comparison.methods, sentence);
    CaseComparison& result =
        comparison.cases.emplace_back(CaseComparison{base.name, ours.key, twin.backend});
    if (const auto p = compare_case(before, after, comparison.options.threshold, result))
      p_values.emplace_back(*p, comparison.cases.size() - 1);
  }
  for (const CaseRows& theirs : new_cases.cases) {
    if (std::ranges::any_of(theirs.rows, &Row::has_wrong_data)) ++comparison.wrong_data;
    if (theirs.has_a_time() && !compared.contains(theirs.key.text_with_ranks()))
      comparison.only_new.push_back({next.name, theirs.key});
  }
}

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

void add_warnings(const Contender& side, const char* which, Comparison& comparison) {
  JobWarnings warnings;
  for (const Launches& job : side.jobs) {
    if (!job.runs.empty()) warnings.add(job.name, launch_warnings(job.runs));
  }
  for (const auto& some : {faults_of(side.jobs), warnings.sentences()}) {
    for (const std::string& warning : some)
      comparison.warnings.push_back(fmt::format("{}: {}", which, warning));
  }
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

Comparison compare(const Contender& base, const Contender& next, const CompareOptions& options) {
  Comparison comparison{base, next, options};
  check_matches(comparison);
  add_warnings(base, "base", comparison);
  add_warnings(next, "new", comparison);
  PValues p_values;
  JobWarnings differences;
  const Launches none;
  for (const auto& [ours, theirs] : meet_jobs(base.jobs, next.jobs, none)) {
    compare_job(*ours, *theirs, comparison, p_values);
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
    result.verdict = result.ratio() > 1 ? Verdict::slower : Verdict::faster;
  }
  return comparison;
}

}  // namespace wirelap
