#include "evaluate/compare.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>
#include <set>
#include <wirelap/text/units.hpp>

#include "evaluate/contexts.hpp"
#include "evaluate/launches.hpp"
#include "text/words.hpp"

namespace wirelap {
namespace {

constexpr double alpha = 0.05;

/// The logarithms of one case's launch medians.
struct Logs {
  explicit Logs(Rows rows) {
    std::vector<double> values;
    for (const Row* row : rows) {
      const double time = row->value("time").value_or(0);
      if (row->status == Status::ok && time > 0) values.push_back(std::log(time));
    }
    count = static_cast<double>(values.size());
    mean = std::reduce(values.begin(), values.end()) / count;
    for (const double value : values)
      variance_of_mean += std::pow(value - mean, 2) / (count - 1) / count;
  }
  double count = 0;
  double mean = 0;
  double variance_of_mean = 0;
};

/// Welch's test. It fills in the interval, and gives the p-value of "the ratio is within the
/// threshold".
double test_case(const Logs& base, const Logs& next, double threshold, CaseComparison& result) {
  const double variance = base.variance_of_mean + next.variance_of_mean;
  const double difference = next.mean - base.mean;
  const double beyond = std::abs(difference) - std::log1p(threshold);
  double half_width = 0;
  double p = beyond > 0 ? 0 : 1;
  if (variance > 1e-30) {
    const auto share = [&](const Logs& side) {
      return std::pow(side.variance_of_mean / variance, 2) / (side.count - 1);
    };
    const boost::math::students_t t(1 / (share(base) + share(next)));
    half_width = boost::math::quantile(t, 1 - alpha / 2) * std::sqrt(variance);
    p = std::min(1.0, 2 * boost::math::cdf(t, -beyond / std::sqrt(variance)));
  }
  result.ci = {std::exp(difference - half_width), std::exp(difference + half_width)};
  if (beyond + half_width <= 0) result.verdict = Verdict::same;
  return p;
}

std::set<std::string> backends_of(std::span<const Results> launches) {
  std::set<std::string> names;
  for (const Results& launch : launches) {
    for (const Row& row : launch.rows) names.insert(row.key.backend);
  }
  return names;
}

/// Adds a match for each back end that has none: by family where each side has one, else by name.
void match_backends(const std::set<std::string>& base, const std::set<std::string>& next,
                    std::map<std::string, std::string>& matches) {
  std::set<std::string> taken;
  for (const auto& [ours, theirs] : matches) {
    for (const auto& [name, side] : {std::pair{ours, &base}, {theirs, &next}}) {
      if (!side->contains(name))
        throw unknown_word("back end in --match", name, std::vector(side->begin(), side->end()));
    }
    taken.insert(theirs);
  }
  for (const std::string& name : base) {
    const auto same_family = [&](const std::string& other) {
      return family_of(other) == family_of(name);
    };
    const bool one_each = std::ranges::count_if(base, same_family) == 1 &&
                          std::ranges::count_if(next, same_family) == 1;
    const std::string partner = one_each ? *std::ranges::find_if(next, same_family) : name;
    if (!taken.contains(partner)) matches.emplace(name, partner);
  }
}

/// Counts the ways in which a case that worked in the base gave no time on the new side. `rows` are
/// its rows there, and `cut_short` the cases of each launch that did not finish.
void count_loss(const std::string& name, Rows rows,
                std::span<const std::set<std::string>> cut_short, Comparison& comparison) {
  if (std::ranges::count(rows, Status::failed, &Row::status) > 0) {
    ++comparison.broken;
  } else if (std::ranges::count(rows, Status::skipped, &Row::status) > 0) {
    ++comparison.skipped;
  } else if (std::ranges::any_of(cut_short, [&](auto& cases) { return !cases.contains(name); })) {
    ++comparison.lost;
  }
}

std::vector<std::set<std::string>> cases_of_unfinished(std::span<const Results> launches) {
  std::vector<std::set<std::string>> all;
  for (const Results& launch : launches) {
    if (launch.complete) continue;
    std::set<std::string>& cases = all.emplace_back();
    for (const Row& row : launch.rows) cases.insert(row.key.text_with_ranks());
  }
  return all;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array names{"slower", "faster", "unclear", "same"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::size_t Comparison::count(Verdict verdict) const {
  return static_cast<std::size_t>(std::ranges::count(cases, verdict, &CaseComparison::verdict));
}

Comparison compare(std::span<const Results> base, std::span<const Results> next, double threshold,
                   std::map<std::string, std::string> matches) {
  match_backends(backends_of(base), backends_of(next), matches);
  Comparison comparison{threshold, base.size(), next.size()};
  comparison.differences =
      differences_of(merge_contexts(base).context, merge_contexts(next).context);
  for (const auto& [side, launches] : {std::pair{"base", base}, {"new", next}}) {
    for (const std::string& warning : launch_warnings(launches))
      comparison.warnings.push_back(fmt::format("{}: {}", side, warning));
  }

  const auto new_cases = by_case(next);
  std::map<std::string, Logs> new_logs;
  std::map<std::string, Rows> new_rows;
  const auto cut_short = cases_of_unfinished(next);
  for (const auto& rows : new_cases) {
    new_rows[rows.front()->key.text_with_ranks()] = rows;
    if (std::ranges::any_of(rows, &Row::has_wrong_data)) ++comparison.wrong_data;
    if (const Logs logs(rows); logs.count > 0)
      new_logs.emplace(rows.front()->key.text_with_ranks(), logs);
  }
  std::set<std::string> compared;
  std::vector<std::pair<double, std::size_t>> p_values;
  for (const auto& rows : by_case(base)) {
    const Logs logs(rows);
    if (logs.count == 0) continue;
    CaseKey twin = rows.front()->key;
    twin.backend = matches.contains(twin.backend) ? matches.at(twin.backend) : "";
    count_loss(twin.text_with_ranks(), new_rows[twin.text_with_ranks()], cut_short, comparison);
    const auto other = new_logs.find(twin.text_with_ranks());
    if (other == new_logs.end()) {
      comparison.only_base.push_back(rows.front()->key);
      continue;
    }
    compared.insert(other->first);
    CaseComparison result{rows.front()->key, twin.backend, std::exp(logs.mean),
                          std::exp(other->second.mean)};
    if (logs.count > 1 && other->second.count > 1) {
      p_values.emplace_back(test_case(logs, other->second, threshold, result),
                            comparison.cases.size());
    }
    comparison.cases.push_back(std::move(result));
  }
  for (const auto& rows : new_cases) {
    const std::string name = rows.front()->key.text_with_ranks();
    if (new_logs.contains(name) && !compared.contains(name))
      comparison.only_new.push_back(rows.front()->key);
  }

  // Holm's correction: the chance of any false alarm in the whole comparison is at most alpha.
  std::ranges::sort(p_values);
  for (std::size_t left = p_values.size(); const auto& [p, index] : p_values) {
    if (p * static_cast<double>(left--) > alpha) break;
    CaseComparison& result = comparison.cases[index];
    result.verdict = result.ratio() > 1 ? Verdict::slower : Verdict::faster;
  }
  return comparison;
}

Assessment assessment_of(const Comparison& comparison) {
  Assessment assessment{.title = "Comparison", .warnings = comparison.warnings};
  assessment.findings.push_back(
      fmt::format("{} cases, from {} and {} launches, against a threshold of {:g}%: {} slower, {} "
                  "faster, {} the same, {} unclear.",
                  comparison.cases.size(), comparison.base_launches, comparison.new_launches,
                  100 * comparison.threshold, comparison.count(Verdict::slower),
                  comparison.count(Verdict::faster), comparison.count(Verdict::same),
                  comparison.count(Verdict::unclear)));
  for (const auto& [count, what] :
       {std::pair{comparison.broken, "that worked in the base FAILED on the new side"},
        {comparison.skipped, "that worked in the base were SKIPPED on the new side"},
        {comparison.lost, "of the base are LOST: a launch of the new side is incomplete"},
        {comparison.wrong_data, "delivered WRONG DATA on the new side"}}) {
    if (count > 0) assessment.findings.push_back(fmt::format("{} cases {}.", count, what));
  }
  if (std::min(comparison.base_launches, comparison.new_launches) < 2) {
    assessment.findings.emplace_back(
        "One launch gives no verdict, since launches differ far more than samples do. Make each "
        "side "
        "with `wirelap run --launches 10 --output-dir DIR`, and compare the folders.");
  }
  Grid grid = Grid::with_headings("time in us, and new over base",
                                  {"case", "base", "new", "ratio", "95% interval", "verdict"});
  for (const Verdict verdict :
       {Verdict::slower, Verdict::faster, Verdict::unclear, Verdict::same}) {
    for (const CaseComparison& c : comparison.cases) {
      if (c.verdict != verdict) continue;
      CaseKey key = c.key;
      if (key.backend != c.new_backend) key.backend += "=" + c.new_backend;
      grid.add_line(
          {key.text(), format_number(1e6 * c.base_time), format_number(1e6 * c.new_time),
           format_number(c.ratio()),
           c.ci ? fmt::format("{} to {}", format_number(c.ci->low), format_number(c.ci->high))
                : "-",
           std::string(name_of(verdict))});
    }
  }
  assessment.grids.push_back(std::move(grid));
  for (const auto& [heading, keys] :
       {std::pair{"Only the base has a time for", &comparison.only_base},
        {"Only the new side has a time for", &comparison.only_new}}) {
    std::vector<std::string> names;
    for (const CaseKey& key : *keys) names.push_back(key.text_with_ranks());
    assessment.lists.emplace_back(heading, std::move(names));
  }
  assessment.lists.emplace_back("The contexts differ in", comparison.differences);
  return assessment;
}

}  // namespace wirelap
