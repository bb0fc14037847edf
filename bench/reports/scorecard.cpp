#include "reports/scorecard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <wirelap/results/facts.hpp>
#include <wirelap/text/units.hpp>

#include "base/command_line.hpp"
#include "base/grouped.hpp"
#include "base/words.hpp"
#include "files/repeat.hpp"
#include "reports/about_jobs.hpp"
#include "reports/about_run.hpp"
#include "reports/verdicts.hpp"
#include "results/imported.hpp"
#include "verdicts/cases.hpp"
#include "verdicts/contexts.hpp"
#include "verdicts/coverage.hpp"

namespace wirelap {
namespace {

std::string as_written(const Bound& bound) {
  return bound.with_unit(fmt::format("{:.10g}", bound.value / bound.scale));
}

std::string promise_of(const Clause& clause) {
  const auto tolerance = [&](const char* sign) {
    return clause.tolerance > 0 ? fmt::format(" {}{:g}%", sign, 100 * clause.tolerance) : "";
  };
  if (clause.min && clause.max)
    return as_written(*clause.min) + " to " + as_written(*clause.max) + tolerance("+/-");
  return (clause.min ? ">= " : "<= ") + as_written(clause.written()) +
         tolerance(clause.min ? "-" : "+");
}

/// The margin, and its percentage of the nearer allowed end. A ratio's margin gets no percentage,
/// since it may be one itself.
std::string margin_text(const Clause& clause, const RowCheck& row) {
  const double margin = row.margin.value_or(0);
  const Bound unit = clause.written().suited_to(
      std::max(std::abs(margin), std::abs(row.value.value_or(0))), clause.base_unit);
  std::string text = (margin > 0 ? "+" : "") + unit.with_unit(format_number(margin / unit.scale));
  const auto [low, high] = clause.allowed();
  const double value = row.value.value_or(0);
  const double share = 100 * std::abs(margin / (value - low < high - value ? low : high));
  if (clause.base_unit == "1" || !(share < 1e5)) return text;
  return fmt::format("{} ({:.{}f}%)", text, share, share < 9.95 ? 1 : 0);
}

std::string case_name(const Acceptance& acceptance, const RowCheck& row) {
  // The OSU or IMB front end, or a log, may have rows for several numbers of ranks.
  const std::vector<Results>& runs = row.job->runs;
  const bool of_whole_job = runs.empty() || std::ssize(runs.front().context.ranks) == row.key.ranks;
  return (acceptance.jobs.size() > 1 ? row.job->name + ": " : "") +
         (of_whole_job ? row.key.text() : row.key.text_with_ranks());
}

std::string fault_of(const RowCheck& row) {
  return (row.absence ? row.absence->text() : "") + row.shortfall;
}

void set_verdict(ScoreLine& line, bool passes, bool borderline) {
  line.verdict = std::string(passes ? "PASS" : "MISS") + (borderline ? ", borderline" : "");
  line.passes = passes;
  line.tone = !passes ? Tone::bad : borderline ? Tone::doubtful : Tone::good;
}

ScoreLine line_for(const Acceptance& acceptance, const Clause& clause, const RowCheck& row) {
  ScoreLine line{.note = case_name(acceptance, row), .row = &row};
  set_verdict(line, row.passes(), row.borderline());
  if (!fault_of(row).empty()) line.note += ": " + fault_of(row);
  if (row.absence) {
    line.measured = row.absence->what;
    return line;
  }
  const Bound unit = clause.written().suited_to(row.value.value_or(0), clause.base_unit);
  const Bound bare{0, unit.scale, ""};
  line.measured = unit.show(row.value.value_or(0));
  if (row.ci) line.interval = bare.show(row.ci->low) + " to " + bare.show(row.ci->high);
  line.margin = row.shortfall.empty() ? margin_text(clause, row) : row.shortfall;
  return line;
}

std::string or_dash(const std::string& text) { return text.empty() ? "-" : text; }

/// Says how a job ran, as in "pair: 2 ranks on 2 hosts, median of 7 launches: srun …".
std::string origin_of(const Launches& job) {
  const Context& context = job.runs.front().context;
  return fmt::format(
      "{}: {}, {}: {}", job.name, extent_of(placement_of(context)).text(),
      launches_behind(job) > 1 ? fmt::format("median of {} launches", launches_behind(job))
                               : "one launch",
      imported::is(context)
          ? origin_of_log(context)
          : facts::run::launch_command.text(context.run, shell_line(measuring_command(context))));
}

Bars bars_of(const ClauseCheck& check) {
  const Clause& clause = *check.clause;
  const double typical = check.worst()->value.value_or(0);
  const Bound unit = clause.written().suited_to(typical, clause.base_unit);
  Bars bars{.unit = unit.unit, .scale = unit.scale};
  for (const RowCheck& row : check.rows)
    bars.bars.push_back({row.absence ? std::nullopt : row.value, row.ci});
  for (const std::optional<Bound>& bound : {clause.min, clause.max}) {
    if (bound) bars.bounds.push_back(bound->value);
  }
  for (const double end : {clause.allowed().low, clause.allowed().high}) {
    if (clause.tolerance > 0 && std::isfinite(end)) bars.guides.push_back(end);
  }
  return bars;
}

Breakdown breakdown_of(const Acceptance& acceptance, const Scorecard& card,
                       const ClauseCheck& check) {
  const Clause& clause = *check.clause;
  Breakdown breakdown{
      clause.name,
      fmt::format("{} {}{}, for {} ({}, line {})", clause.metric, promise_of(clause),
                  clause.needs_verified ? " on verified data" : "", clause.selection, clause.file,
                  clause.line),
      Grid::with_headings("", {"case", "measured", interval_heading(card), "margin", "verdict"})};
  for (const RowCheck& row : check.rows) {
    const ScoreLine line = line_for(acceptance, clause, row);
    breakdown.grid.add_line({case_name(acceptance, row), or_dash(line.measured),
                             or_dash(line.interval), or_dash(line.margin), line.verdict},
                            line.tone);
    if (!row.job->runs.empty()) add_once(breakdown.sources, origin_of(*row.job));
  }
  for (const std::vector<RowCheck>& alike : grouped(check.rows, fault_of)) {
    if (fault_of(alike.front()).empty()) continue;
    breakdown.faults.push_back(
        fmt::format("{}{}: {}", case_name(acceptance, alike.front()),
                    alike.size() > 1 ? fmt::format(", and {} more", alike.size() - 1) : "",
                    fault_of(alike.front())));
  }
  constexpr std::size_t most_gaps = 10;
  std::copy_n(check.gaps.begin(), std::min(most_gaps, check.gaps.size()),
              std::back_inserter(breakdown.faults));
  if (check.gaps.size() > most_gaps)
    breakdown.faults.push_back(fmt::format("and {} more", check.gaps.size() - most_gaps));
  if (!check.rows.empty()) breakdown.grid.bars = bars_of(check);
  return breakdown;
}

ScoreLine line_of_clause(const Acceptance& acceptance, const ClauseCheck& check) {
  const RowCheck* worst = check.worst();
  // The figure of a row that passes would only distract from the row that is absent.
  ScoreLine line = !check.gaps.empty() && (worst == nullptr || worst->passes())
                       ? ScoreLine{.measured = "no row", .note = check.gaps.front()}
                       : line_for(acceptance, *check.clause, *worst);
  set_verdict(line, check.passes(), check.borderline());
  line.name = check.clause->name;
  line.promised = promise_of(*check.clause);
  line.check = &check;
  return line;
}

Assessment assessment_of(const Acceptance& acceptance, const Scorecard& card) {
  const bool is_alone = acceptance.subjects.size() == 1;
  const Subject& subject = *card.subject;
  Grid table = Grid::with_headings(
      "", {"clause", "promised", "measured", interval_heading(card), "margin", "verdict"});
  Assessment assessment{
      .title = is_alone ? title_of("Scorecard", subject.jobs) : "Scorecard of " + subject.name,
      .verdict = (is_alone ? "" : subject.name + ": ") + headline_of({&card, 1}),
      .tone = tone_of(acceptance, card),
      .about = about_subject(acceptance, card),
      .findings = caveats_of(card),
      .warnings = warnings_of(acceptance, card),
      .legend =
          "A clause that covers several cases shows its worst. The margin is the room left "
          "to its bound. Borderline: the interval or range reaches across the bound.",
      .is_signed = is_alone};
  for (const ScoreLine& line : score_lines(acceptance, card)) {
    table.add_line({line.name, line.promised, or_dash(line.measured), or_dash(line.interval),
                    or_dash(line.margin), line.verdict},
                   line.tone);
  }
  if (table.lines() > 0) assessment.tables.push_back(std::move(table));
  for (const ClauseCheck& check : card.clauses)
    assessment.breakdowns.push_back(breakdown_of(acceptance, card, check));
  assessment.lists = {{"Damage", texts_of(card.damage)}, {"Failed", card.failed}};
  return assessment;
}

}  // namespace

const char* interval_heading(const Scorecard& card) {
  return card.launches() > 1 && is_provisional(card.launches()) ? "range" : "interval";
}

std::vector<ScoreLine> score_lines(const Acceptance& acceptance, const Scorecard& card) {
  std::vector<ScoreLine> lines;
  for (const ClauseCheck& check : card.clauses) lines.push_back(line_of_clause(acceptance, check));
  const auto add_miss = [&](const char* name, std::string_view measured, const std::string& note) {
    lines.push_back({.name = name,
                     .promised = "always",
                     .measured = std::string(measured),
                     .verdict = "MISS",
                     .note = note});
  };
  if (!card.damage.empty())
    add_miss("Finished runs, right data", name_of(card.damage.front().kind),
             card.damage.front().text);
  if (!card.regression.empty()) add_miss("No worse than the base", "worse", card.regression);
  for (ScoreLine& line : lines) line.card = &card;
  return lines;
}

std::vector<ScoreLine> worst_lines(const Acceptance& acceptance) {
  const auto place_of = [&](const ScoreLine& line) {
    return line.check != nullptr
               ? std::pair(line.check->clause - acceptance.clauses.data(), std::string())
               : std::pair(std::ssize(acceptance.clauses), line.name);
  };
  const auto standing = [](const ScoreLine& line) {
    return std::pair(line.passes,
                     line.row != nullptr ? line.row->margin.value_or(-HUGE_VAL) : -HUGE_VAL);
  };
  std::map<std::pair<std::ptrdiff_t, std::string>, ScoreLine> worst;
  for (const Scorecard& card : acceptance.subjects) {
    for (const ScoreLine& line : score_lines(acceptance, card)) {
      ScoreLine& so_far = worst.try_emplace(place_of(line), line).first->second;
      if (standing(line) <= standing(so_far)) so_far = line;
    }
  }
  std::vector<ScoreLine> lines;
  for (auto& [place, line] : worst) lines.push_back(std::move(line));
  return lines;
}

Tone tone_of(const Acceptance& acceptance, const Scorecard& card) {
  Tone tone = is_provisional(card.launches()) ? Tone::doubtful : Tone::good;
  for (const ScoreLine& line : score_lines(acceptance, card)) tone = std::max(tone, line.tone);
  return tone;
}

std::size_t launches_of(std::span<const Scorecard> cards) {
  std::set<std::size_t> counts;
  for (const Scorecard& card : cards) counts.insert(card.launches());
  counts.erase(0);
  return counts.empty() ? 0 : *counts.begin();
}

std::string headline_of(std::span<const Scorecard> cards) {
  std::set<const Clause*> all, missed, doubtful;
  const Damage* gravest = nullptr;
  bool regressed = false;
  for (const Scorecard& card : cards) {
    for (const ClauseCheck& check : card.clauses) {
      all.insert(check.clause);
      if (!check.passes()) missed.insert(check.clause);
      if (check.borderline()) doubtful.insert(check.clause);
    }
    if (!card.damage.empty() && (gravest == nullptr || card.damage.front().kind < gravest->kind))
      gravest = &card.damage.front();
    regressed = regressed || !card.regression.empty();
  }
  if (all.empty() && gravest == nullptr && !regressed) return "PASS: no clause is for this variant";
  // No further launch undoes wrong data.
  const bool is_final = gravest != nullptr && gravest->kind == Damage::wrong_data;
  const auto passed = std::ranges::count_if(cards, &Scorecard::passes);
  return fmt::format("{}: {}{}{} of {} {}{}{}{}", passed == std::ssize(cards) ? "PASS" : "MISS",
                     gravest != nullptr ? headline_of(*gravest) + "; " : "",
                     regressed ? "worse than the base; " : "",
                     missed.empty() ? all.size() : missed.size(), counted(all.size(), "clause"),
                     missed.empty() ? "met" : "missed",
                     doubtful.empty() ? "" : fmt::format("; {} borderline", doubtful.size()),
                     is_final ? "" : provisional_note(launches_of(cards)),
                     passed > 0 && passed < std::ssize(cards)
                         ? fmt::format("; {} of {} subjects passed", passed, cards.size())
                         : "");
}

NamedTexts about_acceptance(const Acceptance& acceptance, std::span<const Launches> jobs) {
  std::vector<std::string> files;
  for (const Clause& clause : acceptance.clauses) add_once(files, clause.file);
  NamedTexts about = describe_system(jobs);
  about.emplace_back("Limits", join(files));
  const auto is_one_launch = [](const Launches& job) { return launches_behind(job) == 1; };
  about.emplace_back(
      "Figures", std::ranges::all_of(jobs, is_one_launch)
                     ? "of one launch (launches differ; several are firmer)"
                     : "medians of " + count_launches(jobs) + ", with intervals between launches");
  return about;
}

NamedTexts about_subject(const Acceptance& acceptance, const Scorecard& card) {
  NamedTexts about{{"Subject", card.subject->name}};
  std::ranges::copy(card.subject->about, std::back_inserter(about));
  std::ranges::move(about_acceptance(acceptance, card.subject->jobs), std::back_inserter(about));
  return about;
}

std::vector<std::string> caveats_of(const Scorecard& card) {
  std::vector<std::string> caveats;
  const auto add = [&](std::size_t count, const char* what) {
    if (count > 0)
      caveats.push_back(fmt::format("{} of {} {}.", count, counted(card.rows, "row"), what));
  };
  add(card.failed.size(), "FAILED with an error, which misses the clauses that cover them");
  add(card.unverified,
      "had their data not verified, so their figures may be those of transfers that went wrong. "
      "Run without --no-verify, or OSU's programs with -c");
  if (!card.damage.empty()) {
    caveats.emplace_back(
        card.damage.front().kind == Damage::wrong_data
            ? "WRONG DATA was delivered, so the results cannot pass, whatever the clauses."
            : "The evidence is damaged, so it cannot pass, whatever the clauses.");
  } else if (is_provisional(card.launches())) {
    caveats.push_back(why_provisional());
  }
  return caveats;
}

std::vector<std::string> warnings_of(const Acceptance& acceptance, const Scorecard& card) {
  std::vector<std::string> warnings = card.warnings;
  std::ranges::copy(acceptance.warnings, std::back_inserter(warnings));
  return warnings;
}

std::vector<Assessment> assessments_of(const Acceptance& acceptance) {
  std::vector<Assessment> assessments;
  if (acceptance.subjects.size() > 1) assessments.push_back(overview_of(acceptance));
  for (const Scorecard& card : acceptance.subjects)
    assessments.push_back(assessment_of(acceptance, card));
  return assessments;
}

}  // namespace wirelap
