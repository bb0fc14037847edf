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
  ScoreLine line{.note = case_name(acceptance, row)};
  set_verdict(line, row.passes, row.borderline);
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
      "{}: {}, {}: {}", job.name, describe_hosts(ranks_by_host(context)),
      launches_behind(job) > 1 ? fmt::format("median of {} launches", launches_behind(job))
                               : "one launch",
      imported::is(context)
          ? origin_of_log(context)
          : facts::run::launch_command.text(context.run, shell_line(measuring_command(context))));
}

Bars bars_of(const ClauseCheck& check) {
  const Clause& clause = check.clause;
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

Breakdown breakdown_of(const Acceptance& acceptance, const ClauseCheck& check) {
  const Clause& clause = check.clause;
  Breakdown breakdown{
      clause.name,
      fmt::format("{} {}{}, for {} ({}, line {})", clause.metric, promise_of(clause),
                  clause.needs_verified ? " on verified data" : "", clause.selection, clause.file,
                  clause.line),
      Grid::with_headings("", {"case", "measured", "interval", "margin", "verdict"})};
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
  if (check.rows.empty()) {
    breakdown.faults.push_back(check.why_none);
  } else {
    breakdown.grid.bars = bars_of(check);
  }
  return breakdown;
}

std::vector<std::string> caveats_of(const Acceptance& acceptance) {
  std::vector<std::string> caveats;
  const auto add = [&](std::size_t count, const char* what) {
    if (count > 0)
      caveats.push_back(fmt::format("{} of {} rows {}.", count, acceptance.rows, what));
  };
  add(acceptance.wrong_data.size(),
      "delivered WRONG DATA, so the results cannot pass, whatever the limits");
  add(acceptance.failed.size(),
      "FAILED with an error, which misses only the clauses that cover them");
  add(acceptance.unverified,
      "had their data not verified, so their figures may be those of transfers that went wrong. "
      "Run without --no-verify, or OSU's programs with -c");
  for (const Launches& job : acceptance.jobs) {
    if (job.failed > 0)
      caveats.push_back(fmt::format("{} of {} FAILED; the warnings tell why.",
                                    counted(job.failed, "launch", "launches"), job.name));
  }
  if (!acceptance.unfinished.empty())
    caveats.emplace_back("The results are incomplete, so they cannot pass.");
  return caveats;
}

}  // namespace

std::vector<ScoreLine> score_lines(const Acceptance& acceptance) {
  std::vector<ScoreLine> lines;
  for (const ClauseCheck& check : acceptance.clauses) {
    ScoreLine& line = lines.emplace_back(ScoreLine{.measured = "no row", .note = check.why_none});
    if (const RowCheck* worst = check.worst()) line = line_for(acceptance, check.clause, *worst);
    set_verdict(line, check.passes(), check.borderline());
    line.name = check.clause.name;
    line.promised = promise_of(check.clause);
    line.check = &check;
  }
  if (acceptance.is_sound()) return lines;
  const bool wrong = !acceptance.wrong_data.empty();
  lines.push_back({.name = "Finished runs, right data",
                   .promised = "always",
                   .measured = wrong ? "wrong data" : "incomplete",
                   .verdict = "MISS",
                   .note = (wrong ? acceptance.wrong_data : acceptance.unfinished).front()});
  return lines;
}

std::string overall_verdict(const Acceptance& acceptance) {
  const std::size_t all = acceptance.clauses.size();
  const auto count = [&](auto holds) {
    return static_cast<std::size_t>(std::ranges::count_if(acceptance.clauses, holds));
  };
  const std::size_t missed = all - count(&ClauseCheck::passes);
  const std::size_t doubtful = count(&ClauseCheck::borderline);
  std::string text = fmt::format("{} of {} {}", missed > 0 ? missed : all, counted(all, "clause"),
                                 missed > 0 ? "missed" : "met");
  if (!acceptance.is_sound()) {
    text = fmt::format("{}; {}",
                       acceptance.wrong_data.empty() ? "the results are incomplete" : "wrong data",
                       text);
  }
  return fmt::format("{}: {}{}", acceptance.passes() ? "PASS" : "MISS", text,
                     doubtful > 0 ? fmt::format("; {} borderline", doubtful) : "");
}

NamedTexts about_acceptance(const Acceptance& acceptance) {
  std::vector<std::string> files;
  for (const ClauseCheck& check : acceptance.clauses) add_once(files, check.clause.file);
  NamedTexts about = describe_system(acceptance.jobs);
  about.emplace_back("Limits", join(files));
  const auto is_one_launch = [](const Launches& job) { return launches_behind(job) == 1; };
  about.emplace_back("Figures", std::ranges::all_of(acceptance.jobs, is_one_launch)
                                    ? "of one launch (launches differ; several are firmer)"
                                    : "medians of " + count_launches(acceptance.jobs) +
                                          ", with intervals between launches");
  return about;
}

Assessment assessment_of(const Acceptance& acceptance) {
  Grid table =
      Grid::with_headings("", {"clause", "promised", "measured", "interval", "margin", "verdict"});
  Assessment assessment{.title = title_of("Scorecard", acceptance.jobs),
                        .verdict = overall_verdict(acceptance),
                        .tone = Tone::good,
                        .about = about_acceptance(acceptance),
                        .findings = caveats_of(acceptance),
                        .warnings = acceptance.warnings,
                        .legend =
                            "A clause that covers several cases shows its worst. The margin is "
                            "the room left to the limit. Borderline: the interval reaches across "
                            "the limit."};
  for (const ScoreLine& line : score_lines(acceptance)) {
    table.add_line({line.name, line.promised, or_dash(line.measured), or_dash(line.interval),
                    or_dash(line.margin), line.verdict},
                   line.tone);
    assessment.tone = std::max(assessment.tone, line.tone);
  }
  assessment.tables.push_back(std::move(table));
  for (const ClauseCheck& check : acceptance.clauses)
    assessment.breakdowns.push_back(breakdown_of(acceptance, check));
  assessment.lists = {{"Wrong data", acceptance.wrong_data},
                      {"Failed", acceptance.failed},
                      {"Unfinished", acceptance.unfinished}};
  return assessment;
}

}  // namespace wirelap
