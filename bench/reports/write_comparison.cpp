// A comparison for people, and as JSON.

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/results/facts.hpp>
#include <wirelap/text/units.hpp>

#include "base/command_line.hpp"
#include "base/grouped.hpp"
#include "base/words.hpp"
#include "files/json.hpp"
#include "files/repeat.hpp"
#include "reports/about_jobs.hpp"
#include "reports/verdicts.hpp"
#include "results/imported.hpp"
#include "verdicts/cases.hpp"
#include "verdicts/compare.hpp"

namespace wirelap {
namespace {

bool has_several_jobs(const Comparison& comparison) {
  return comparison.base.jobs.size() > 1 || comparison.next.jobs.size() > 1;
}

std::size_t most_launches_of(const Contender& side) {
  std::size_t most = 0;
  for (const Launches& job : side.jobs) most = std::max(most, launches_behind(job));
  return most;
}

std::string method_of(const Comparison& comparison) {
  if (!comparison.is_paired()) {
    return "not paired, since the sides' launches did not take turns in one campaign, so drift may "
           "count as a difference. The ratio is that of the sides' geometric means";
  }
  const std::size_t rounds = std::ranges::max(comparison.cases, {}, &CaseComparison::rounds).rounds;
  const std::size_t cut = std::ranges::max(comparison.cases, {}, &CaseComparison::trimmed).trimmed;
  return fmt::format(
      "paired by round, which cancels drift. The ratio is the geometric mean over {}{}",
      counted(rounds, "round"),
      cut > 0 ? fmt::format(", less up to {0} with the highest and {0} with the "
                            "lowest ratio, where those stray",
                            cut)
              : "");
}

std::vector<std::string> findings_in(const Comparison& comparison) {
  std::vector<std::string> findings;
  for (const auto& [count, what] :
       {std::pair{comparison.broken, "FAILED on the new side, and worked in the base"},
        {comparison.skipped, "SKIPPED on the new side, and worked in the base"},
        {comparison.lost, "LOST, since the base has a figure that a launch of the new side lacks"},
        {comparison.wrong_data, "WRONG DATA on the new side"}}) {
    if (count > 0) findings.push_back(fmt::format("{}: {}.", what, counted(count, "case")));
  }
  constexpr std::size_t most_named = 5;
  std::size_t strays = 0;
  for (const CaseComparison& own : comparison.cases) {
    if (!own.middle_and_all || ++strays > most_named) continue;
    findings.push_back(fmt::format(
        "Some rounds of {} stray: its ratio is {} without them, and {} with all rounds.",
        own.key.text(), format_number(own.middle_and_all->first),
        format_number(own.middle_and_all->second)));
  }
  if (strays > most_named)
    findings.push_back(fmt::format("So it is with {}.", counted(strays - most_named, "more case")));
  const auto moved = std::ranges::count_if(
      comparison.cases, [](const auto& own) { return own.with_barrier != WithBarrier::agrees; });
  if (moved > 0) {
    findings.push_back(fmt::format(
        "time_with_barrier does not bear out the ratio of {}, so waiting may only have moved "
        "between the call and its barrier. A start on the clock tells.",
        counted(static_cast<std::size_t>(moved), "case")));
  }
  const auto unpaired = std::ranges::count(comparison.cases, 0U, &CaseComparison::rounds);
  if (comparison.is_paired() && unpaired > 0) {
    findings.push_back(
        fmt::format("Not paired, since most of their launches did not take turns: {}.",
                    counted(static_cast<std::size_t>(unpaired), "case")));
  }
  if (is_provisional(comparison.launches())) findings.push_back(why_provisional());
  return findings;
}

/// The unit in which people read a metric, and its size in base units.
std::pair<std::string, double> usual_unit(const Metric& metric) {
  if (metric.unit == "s") return {" in us", 1e-6};
  if (metric.unit == "B/s") return {" in MB/s", 1e6};
  if (metric.unit == "1/s") return {" in millions a second", 1e6};
  return metric.unit == "s/B" ? std::pair(" in ns/B", 1e-9) : std::pair("", 1.0);
}

/// `cases` have one job and one metric.
Grid ratios_of(const Comparison& comparison, std::vector<CaseComparison> cases) {
  const auto [unit, scale] = usual_unit(cases.front().base);
  Grid grid = Grid::with_headings(
      fmt::format("{}{}{}, and {}", has_several_jobs(comparison) ? cases.front().job + ": " : "",
                  cases.front().metric, unit,
                  cases.front().base.better == Better::higher ? "base over new" : "new over base"),
      {"case", "base", "new", "ratio", "95% interval", "verdict"});
  const double most = 1 + comparison.options.threshold;
  Bars bars{.bounds = {1}, .guides = {1 / most, most}, .logarithmic = true};
  const bool ranks_differ = std::ranges::any_of(
      cases, [&](const auto& own) { return own.key.ranks != cases.front().key.ranks; });
  std::ranges::stable_sort(cases, {}, &CaseComparison::verdict);
  for (CaseComparison& own : cases) {
    constexpr std::array tones{Tone::bad, Tone::good, Tone::doubtful, Tone::plain};
    if (own.key.backend != own.new_backend) own.key.backend += "=" + own.new_backend;
    grid.add_line({ranks_differ ? own.key.text_with_ranks() : own.key.text(),
                   format_number(own.base.value.value_or(0) / scale),
                   format_number(own.next.value.value_or(0) / scale),
                   own.ratio ? format_number(*own.ratio) : "-",
                   own.ci ? format_number(own.ci->low) + " to " + format_number(own.ci->high) : "-",
                   std::string(name_of(own.verdict))},
                  tones.at(static_cast<std::size_t>(own.verdict)));
    bars.bars.push_back({own.ratio, own.ci});
  }
  grid.bars = std::move(bars);
  return grid;
}

/// How to repeat a side's launches. Returns nothing for a side without results, or from a log.
std::optional<Repetition> repetition_of(const Contender& side, const std::string& place) {
  const auto job = std::ranges::find_if(side.jobs, [](auto& own) { return !own.runs.empty(); });
  if (job == side.jobs.end() || imported::is(job->runs.front().context)) return std::nullopt;
  Context context = job->runs.front().context;
  context.run.emplace(facts::run::launches.name, job->runs.size());
  Repetition repetition = repetition_of(context, place);
  const bool one_variant =
      std::ranges::count(side.jobs, job->variant, &Launches::variant) == std::ssize(side.jobs);
  if (facts::run::campaign_command.is_in(context.run) && one_variant)
    repetition.results +=
        "/" + shell_word(job->variant + (side.jobs.size() == 1 ? "/" + job->job : ""));
  return repetition;
}

std::vector<std::string> commands_for(const Comparison& comparison) {
  auto base = repetition_of(comparison.base, "again");
  auto next = repetition_of(comparison.next, "again");
  if (!base || !next) return {};
  // Each side needs its own output, unless both are parts of one campaign.
  if (base->command != next->command || base->results == next->results) {
    base = repetition_of(comparison.base, "again-base");
    next = repetition_of(comparison.next, "again-new");
  }
  std::vector<std::string> commands{base->command};
  add_once(commands, next->command);
  std::string last = fmt::format("wirelap compare {} {} --threshold {:g}%", base->results,
                                 next->results, 100 * comparison.options.threshold);
  for (const auto& [ours, theirs] : comparison.options.matches)
    last += " --match " + shell_word(ours + "=" + theirs);
  if (!comparison.options.metric.empty())
    last += " --metric " + shell_word(comparison.options.metric);
  commands.push_back(last);
  return with_launcher_note(std::move(commands));
}

}  // namespace

std::string headline_of(const Comparison& comparison) {
  const std::size_t gone = comparison.broken + comparison.skipped + comparison.lost;
  return fmt::format("{} against the base {}: {} slower, {} faster, {} the same, {} unclear{}{}{}",
                     comparison.next.name, comparison.base.name, comparison.count(Verdict::slower),
                     comparison.count(Verdict::faster), comparison.count(Verdict::same),
                     comparison.count(Verdict::unclear),
                     gone > 0 ? fmt::format("; {} failed, skipped or lost", gone) : "",
                     comparison.damage.empty() ? "" : "; " + headline_of(comparison.damage.front()),
                     provisional_note(comparison.launches()));
}

Assessment assessment_of(const Comparison& comparison) {
  const auto about = [](const Contender& side) {
    return side.name + ", " + count_launches(side.jobs);
  };
  const bool settled =
      comparison.count(Verdict::unclear) == 0 && !is_provisional(comparison.launches());
  Assessment assessment{
      .title = title_of("Comparison", comparison.base.jobs),
      .verdict = headline_of(comparison),
      .tone = !comparison.passes() ? Tone::bad
              : settled            ? Tone::good
                                   : Tone::doubtful,
      .about = {{"Base", about(comparison.base)}, {"New", about(comparison.next)}},
      .findings = findings_in(comparison),
      .warnings = comparison.warnings,
      .legend = fmt::format("Base and new are medians over the launches. With a ratio above 1 the "
                            "new side is slower. A difference counts from {:g}%. "
                            "Unclear: more launches would tell.",
                            100 * comparison.options.threshold),
      .commands = commands_for(comparison)};
  for (const auto& [name, text] : describe_system(comparison.base.jobs))
    assessment.about.emplace_back("Base's " + lower_case(name), text);
  assessment.about.emplace_back("Method", method_of(comparison));
  for (const auto& cases :
       grouped(comparison.cases, [](const auto& own) { return std::pair(own.job, own.metric); }))
    assessment.tables.push_back(ratios_of(comparison, cases));
  assessment.lists.emplace_back("Damage", texts_of(comparison.damage));
  for (const auto& [heading, cases] :
       {std::pair{"Only the base has a figure for", &comparison.only_base},
        {"Only the new side has a figure for", &comparison.only_new}}) {
    std::vector<std::string> names;
    for (const JobCase& own : *cases)
      names.push_back((has_several_jobs(comparison) ? own.job + ": " : "") +
                      own.key.text_with_ranks());
    assessment.lists.emplace_back(heading, std::move(names));
  }
  assessment.lists.emplace_back("Where the methods differ", comparison.methods);
  assessment.lists.emplace_back("The contexts differ in", comparison.differences);
  return assessment;
}

std::string write_json(const Comparison& comparison) {
  Json json{{"format", comparison_format},
            {"version", 1},
            {"pass", comparison.passes()},
            {"verdict", headline_of(comparison)},
            {"base", comparison.base.name},
            {"new", comparison.next.name},
            {"threshold", comparison.options.threshold},
            {"paired", comparison.is_paired()},
            {"base_launches", most_launches_of(comparison.base)},
            {"new_launches", most_launches_of(comparison.next)}};
  if (is_provisional(comparison.launches())) json["provisional"] = true;
  Json& cases = json["comparisons"] = Json::array();
  for (const CaseComparison& own : comparison.cases) {
    cases.emplace_back(to_json(own.key))
        .update({{"job", own.job},
                 {"new_backend", own.new_backend},
                 {"metric", own.metric},
                 {"unit", own.base.unit},
                 {"base", to_json(own.base.value)},
                 {"new", to_json(own.next.value)},
                 {"base_time", to_json(own.base_time)},
                 {"new_time", to_json(own.new_time)},
                 {"ratio", to_json(own.ratio)},
                 {"ci", to_json(own.ci)},
                 {"rounds", own.rounds},
                 {"trimmed", own.trimmed},
                 {"verdict", name_of(own.verdict)}});
    if (own.with_barrier != WithBarrier::agrees) cases.back()["moves_waiting"] = true;
    if (own.middle_and_all) cases.back()["ratio_of_all"] = own.middle_and_all->second;
  }
  for (const auto& [name, alone] :
       {std::pair{"only_base", &comparison.only_base}, {"only_new", &comparison.only_new}}) {
    Json& list = json[name] = Json::array();
    for (const JobCase& own : *alone) list.emplace_back(to_json(own.key))["job"] = own.job;
  }
  std::vector<std::string> warnings = comparison.warnings;
  std::ranges::move(texts_of(comparison.damage), std::back_inserter(warnings));
  json.update({{"damage", to_json(comparison.damage)},
               {"broken", comparison.broken},
               {"skipped", comparison.skipped},
               {"lost", comparison.lost},
               {"wrong_data", comparison.wrong_data},
               {"context_differences", comparison.differences},
               {"method_differences", comparison.methods},
               {"warnings", warnings},
               {"commands", commands_for(comparison)}});
  return dump(json, 1) + "\n";
}

}  // namespace wirelap
