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
#include "verdicts/compare.hpp"

namespace wirelap {
namespace {

bool has_several_jobs(const Comparison& comparison) {
  return comparison.base.jobs.size() > 1 || comparison.next.jobs.size() > 1;
}

std::size_t most_launches_of(const Contender& side) {
  std::size_t most = 0;
  for (const Launches& job : side.jobs) most = std::max(most, job.runs.size());
  return most;
}

std::string method_of(const Comparison& comparison) {
  if (!comparison.is_paired()) {
    return "not paired, since the sides' launches did not take turns in one campaign, so drift may "
           "count as a difference. Times are geometric means over the launches";
  }
  const std::size_t rounds = std::ranges::max(comparison.cases, {}, &CaseComparison::rounds).rounds;
  const std::size_t cut = std::ranges::max(comparison.cases, {}, &CaseComparison::trimmed).trimmed;
  return fmt::format("paired by round, which cancels drift. Times are geometric means over {}{}",
                     counted(rounds, "round"),
                     cut > 0 ? fmt::format(", less up to {0} with the highest and {0} with the "
                                           "lowest ratio, where those stray",
                                           cut)
                             : "");
}

std::string headline_of(const Comparison& comparison) {
  return fmt::format("{} against the base {}: {} slower, {} faster, {} the same, {} unclear",
                     comparison.next.name, comparison.base.name, comparison.count(Verdict::slower),
                     comparison.count(Verdict::faster), comparison.count(Verdict::same),
                     comparison.count(Verdict::unclear));
}

std::vector<std::string> findings_in(const Comparison& comparison) {
  std::vector<std::string> findings;
  for (const auto& [count, what] :
       {std::pair{comparison.broken, "FAILED on the new side, and worked in the base"},
        {comparison.skipped, "SKIPPED on the new side, and worked in the base"},
        {comparison.lost, "LOST, since a launch of the new side did not finish"},
        {comparison.wrong_data, "WRONG DATA on the new side"}}) {
    if (count > 0) findings.push_back(fmt::format("{}: {}.", what, counted(count, "case")));
  }
  std::vector<std::string> strays;
  for (const CaseComparison& own : comparison.cases) {
    if (own.ratio_of_all)
      strays.push_back(fmt::format("{} has {}", own.key.text(), format_number(*own.ratio_of_all)));
  }
  if (!strays.empty()) {
    findings.push_back(
        fmt::format("Unclear in spite of a narrow interval, since the rounds that strayed would "
                    "move the ratio: {}. With all rounds, {}.",
                    counted(strays.size(), "case"), strays.front()));
  }
  const auto unpaired = std::ranges::count(comparison.cases, 0U, &CaseComparison::rounds);
  if (comparison.is_paired() && unpaired > 0) {
    findings.push_back(
        fmt::format("Not paired, since most of their launches did not take turns: {}.",
                    counted(static_cast<std::size_t>(unpaired), "case")));
  }
  if (std::min(most_launches_of(comparison.base), most_launches_of(comparison.next)) < 2) {
    findings.emplace_back(
        "One launch gives no verdict, since launches differ far more than samples do. Compare the "
        "variants of a campaign, or folders from `wirelap run --launches 10 --output-dir DIR`.");
  }
  return findings;
}

Grid ratios_of(const Comparison& comparison, std::vector<CaseComparison> cases) {
  Grid grid = Grid::with_headings((has_several_jobs(comparison) ? cases.front().job + ": " : "") +
                                      "time in us, and new over base",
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
                   format_number(1e6 * own.base_time), format_number(1e6 * own.new_time),
                   format_number(own.ratio()),
                   own.ci ? format_number(own.ci->low) + " to " + format_number(own.ci->high) : "-",
                   std::string(name_of(own.verdict))},
                  tones.at(static_cast<std::size_t>(own.verdict)));
    bars.bars.push_back({own.ratio(), own.ci});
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
  commands.push_back(last);
  return with_launcher_note(std::move(commands));
}

}  // namespace

Assessment assessment_of(const Comparison& comparison) {
  const auto about = [](const Contender& side) {
    return side.name + ", " + count_launches(side.jobs);
  };
  const bool settled = comparison.count(Verdict::unclear) == 0 && !comparison.cases.empty();
  Assessment assessment{
      .title = title_of("Comparison", comparison.base.jobs),
      .verdict = headline_of(comparison),
      .tone = comparison.regressed() ? Tone::bad
              : settled              ? Tone::good
                                     : Tone::doubtful,
      .about = {{"Base", about(comparison.base)}, {"New", about(comparison.next)}},
      .findings = findings_in(comparison),
      .warnings = comparison.warnings,
      .legend = fmt::format("Above 1 the new side is slower. A difference counts from {:g}%. "
                            "Unclear: more launches would tell.",
                            100 * comparison.options.threshold),
      .commands = commands_for(comparison)};
  for (const auto& [name, text] : describe_system(comparison.base.jobs))
    assessment.about.emplace_back("Base's " + lower_case(name), text);
  assessment.about.emplace_back("Method", method_of(comparison));
  for (const auto& cases : grouped(comparison.cases, [](const auto& own) { return own.job; }))
    assessment.tables.push_back(ratios_of(comparison, cases));
  for (const auto& [heading, cases] :
       {std::pair{"Only the base has a time for", &comparison.only_base},
        {"Only the new side has a time for", &comparison.only_new}}) {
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
            {"base", comparison.base.name},
            {"new", comparison.next.name},
            {"threshold", comparison.options.threshold},
            {"paired", comparison.is_paired()},
            {"base_launches", most_launches_of(comparison.base)},
            {"new_launches", most_launches_of(comparison.next)}};
  Json& cases = json["comparisons"] = Json::array();
  for (const CaseComparison& own : comparison.cases) {
    cases.emplace_back(to_json(own.key))
        .update({{"job", own.job},
                 {"new_backend", own.new_backend},
                 {"base_time", own.base_time},
                 {"new_time", own.new_time},
                 {"ratio", own.ratio()},
                 {"ci", to_json(own.ci)},
                 {"rounds", own.rounds},
                 {"trimmed", own.trimmed},
                 {"verdict", name_of(own.verdict)}});
  }
  for (const auto& [name, alone] :
       {std::pair{"only_base", &comparison.only_base}, {"only_new", &comparison.only_new}}) {
    Json& list = json[name] = Json::array();
    for (const JobCase& own : *alone) list.emplace_back(to_json(own.key))["job"] = own.job;
  }
  json.update({{"broken", comparison.broken},
               {"skipped", comparison.skipped},
               {"lost", comparison.lost},
               {"wrong_data", comparison.wrong_data},
               {"context_differences", comparison.differences},
               {"method_differences", comparison.methods},
               {"warnings", comparison.warnings},
               {"commands", commands_for(comparison)}});
  return dump(json, 1) + "\n";
}

}  // namespace wirelap
