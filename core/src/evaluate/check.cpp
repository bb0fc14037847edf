#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evaluate/launches.hpp"
#include "evaluate/limits.hpp"
#include "present/formats.hpp"
#include "text/words.hpp"

namespace wirelap {
namespace {

bool matches(const Row& row, const std::string& name, const Selector& selector) {
  const std::string& wanted = selector.wanted;
  const CaseKey& key = row.key;
  if (name == "test") return key.test == wanted;
  if (name == "op") return key.op == wanted;
  if (name == "backend") return key.backend == wanted || family_of(key.backend) == wanted;
  if (name == "mode") return name_of(key.mode) == wanted;
  if (name == "bytes") return key.bytes && std::to_string(*key.bytes) == wanted;
  if (name == "ranks") return std::to_string(key.ranks) == wanted;
  const std::string otherwise =
      selector.chosen_by_run ? text_of(row.resolved, name) : selector.if_absent;
  return lower_case(text_of(key.params, name, otherwise)) == wanted;
}

RowCheck check_row(const Row& row, const Rule& rule) {
  const Metric* metric = row.metric(rule.metric);
  if (row.status != Status::ok || metric == nullptr || !metric->value) return {&row, false, false};
  if (std::string shortfall = shortfall_of(row); !shortfall.empty())
    return {&row, false, false, std::move(shortfall)};
  // A bound in other units than the figure's comes with a rounding error.
  const auto within = [&](double value) {
    const double slack = 1e-12 * std::abs(value);
    return (!rule.min || value + slack >= rule.min->value) &&
           (!rule.max || value - slack <= rule.max->value);
  };
  const bool passes = within(*metric->value);
  return {&row, passes,
          metric->ci && (within(metric->ci->low) != passes || within(metric->ci->high) != passes)};
}

std::string promise_of(const Rule& rule) {
  const auto part = [](const char* words, const std::optional<Bound>& bound) {
    return bound ? fmt::format(" {} {:.10g}{}{}", words, bound->value / bound->scale,
                               bound->unit.empty() || bound->unit == "%" ? "" : " ", bound->unit)
                 : "";
  };
  return rule.metric + part("at least", rule.min) + part("at most", rule.max);
}

std::string why_no_rows(const Rule& rule) {
  for (const auto& [name, selector] : rule.selects) {
    if (!selector.fault.empty())
      return fmt::format("; no row matches ({}: {})", name, selector.fault);
  }
  return "; no row matches";
}

Grid grid_of(const RuleCheck& check, bool names_file) {
  const Rule& rule = check.rule;
  const Bound written = rule.min.value_or(rule.max.value_or(Bound{}));
  std::vector<std::string> selection;
  for (const auto& [name, selector] : rule.selects)
    selection.push_back(name + "=" + selector.wanted);
  Grid grid = Grid::with_headings(
      fmt::format("{}, {}line {}: promised {}, for {}{}", check.passes() ? "PASS" : "MISS",
                  names_file ? rule.file + ", " : "", rule.line, promise_of(rule),
                  selection.empty() ? "every row" : join(selection, " "),
                  check.rows.empty() ? why_no_rows(rule) : ""),
      {"case", "measured", "interval", "verdict"});
  for (const RowCheck& own : check.rows) {
    const Metric* metric = own.row->metric(rule.metric);
    std::string measured =
        own.row->status == Status::ok ? "no value" : std::string(name_of(own.row->status));
    std::string interval = "-";
    if (own.row->status == Status::ok && metric != nullptr && metric->value) {
      const Bound unit = written.suited_to(*metric->value, metric->unit);
      measured = unit.show(*metric->value);
      const Bound bare{0, unit.scale, ""};
      if (metric->ci) interval = bare.show(metric->ci->low) + " to " + bare.show(metric->ci->high);
    }
    grid.add_line({own.row->key.text(), measured, interval,
                   std::string(own.passes ? "pass" : "miss") +
                       (own.borderline ? ", borderline" : "") +
                       (own.shortfall.empty() ? "" : ": " + own.shortfall)});
  }
  return grid;
}

/// Says what the rules cannot: which rows failed, and which were never checked.
void add_row_findings(const Results& results, Assessment& assessment) {
  std::vector<std::string> wrong;
  std::vector<std::string> failed;
  for (const Row& row : results.rows) {
    if (row.status == Status::failed)
      (row.has_wrong_data() ? wrong : failed).push_back(row.key.text() + ": " + row.reason);
  }
  if (!wrong.empty()) {
    assessment.findings.push_back(fmt::format(
        "{} of {} rows delivered WRONG DATA, so the results cannot pass, whatever the limits.",
        wrong.size(), results.rows.size()));
  }
  if (!failed.empty()) {
    assessment.findings.push_back(fmt::format(
        "{} of {} rows FAILED with an error, which misses only the limits that cover them.",
        failed.size(), results.rows.size()));
  }
  if (const auto unverified = std::ranges::count_if(results.rows, &Row::is_unverified);
      unverified > 0) {
    assessment.findings.push_back(
        fmt::format("The data of {} of {} rows was not verified, so their figures may be those of "
                    "transfers that went wrong. Run without --no-verify, or `osu` with -c.",
                    unverified, results.rows.size()));
  }
  assessment.lists = {{"Wrong data", std::move(wrong)}, {"Failed", std::move(failed)}};
}

}  // namespace

bool RuleCheck::passes() const {
  return !rows.empty() && std::ranges::all_of(rows, &RowCheck::passes);
}

bool Acceptance::passes() const {
  return results->complete && std::ranges::none_of(results->rows, &Row::has_wrong_data) &&
         std::ranges::all_of(rules, &RuleCheck::passes);
}

Acceptance check_limits(const Results& results, const std::vector<Rule>& rules) {
  Acceptance acceptance{&results, {}};
  for (const Rule& rule : rules) {
    RuleCheck& check = acceptance.rules.emplace_back(RuleCheck{rule, {}});
    for (const Row& row : results.rows) {
      const auto holds = [&](const auto& wanted) {
        return matches(row, wanted.first, wanted.second);
      };
      if (std::ranges::all_of(rule.selects, holds)) check.rows.push_back(check_row(row, rule));
    }
  }
  return acceptance;
}

Assessment assessment_of(const Acceptance& acceptance) {
  const Results& results = *acceptance.results;
  const std::string launches = text_of(results.context.run, "launches", "1");
  Assessment assessment{.title = "Acceptance", .warnings = warnings_of(results)};
  std::ptrdiff_t borderline = 0;
  for (const RuleCheck& check : acceptance.rules) {
    assessment.grids.push_back(
        grid_of(check, acceptance.rules.front().rule.file != acceptance.rules.back().rule.file));
    borderline += std::ranges::count_if(check.rows, &RowCheck::borderline);
  }
  assessment.findings.push_back(fmt::format(
      "{}: {} of {} limits met, on {}.{}", acceptance.passes() ? "PASS" : "MISS",
      std::ranges::count_if(acceptance.rules, &RuleCheck::passes), acceptance.rules.size(),
      launches == "1" ? "one launch (launches differ; a folder of several is firmer)"
                      : "the median of " + launches + " launches",
      borderline > 0
          ? fmt::format(" Borderline rows, whose interval straddles the bound: {}.", borderline)
          : ""));
  if (!results.complete)
    assessment.findings.emplace_back("The results are incomplete, so they cannot pass.");
  add_row_findings(results, assessment);
  return assessment;
}

}  // namespace wirelap
