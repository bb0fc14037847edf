// The table that a scorecard of several subjects opens with.

#include <fmt/format.h>

#include <algorithm>
#include <wirelap/text/units.hpp>

#include "base/words.hpp"
#include "reports/about_jobs.hpp"
#include "reports/scorecard.hpp"
#include "verdicts/ranking.hpp"

namespace wirelap {
namespace {

constexpr const char* formula =
    "Score = exp(sum(weight * ln r) / sum(weight)), the weighted geometric mean over the clauses. "
    "r is figure / bound for a minimum and bound / figure for a maximum, of the clause's worst "
    "case, and counts from 1/100 to 100. So 1 is at the bounds, and more is better. Subjects that "
    "meet every clause rank first, and those without a score, which lack evidence, last. Within "
    "each of these groups, those whose intervals overlap share a rank.";

void add_cell(Grid::Column& column, std::string text, Tone tone = Tone::plain) {
  column.cells.push_back(std::move(text));
  column.tones.push_back(tone);
}

/// As in "PASS 1.32 us, borderline".
std::string cell_for(const ScoreLine& line) {
  std::string text = (line.passes ? "PASS " : "MISS ") + line.measured;
  if (line.row != nullptr && !line.row->shortfall.empty()) text += ", " + line.row->shortfall;
  return text + (line.check != nullptr && line.check->borderline() ? ", borderline" : "");
}

std::string interval_text(const Standing& standing) {
  if (!standing.score || standing.interval.low == standing.interval.high) return "-";
  return format_number(standing.interval.low) + " to " + format_number(standing.interval.high);
}

Grid::Column column_of(const Acceptance& acceptance, std::span<const ScoreLine> all,
                       std::span<const Standing> standings, std::size_t subject) {
  const Scorecard& card = acceptance.subjects[subject];
  Grid::Column column{.group = "verdict and figure", .heading = card.subject->name, .left = true};
  const std::vector<ScoreLine> lines = score_lines(acceptance, card);
  const auto identity = [](const ScoreLine& line) {
    return std::pair(line.check != nullptr ? line.check->clause : nullptr, line.name);
  };
  for (const ScoreLine& wanted : all) {
    if (const auto own = std::ranges::find(lines, identity(wanted), identity); own != lines.end()) {
      add_cell(column, cell_for(*own), own->tone);
    } else {
      add_cell(column, wanted.check != nullptr ? "not asked of it" : "PASS",
               wanted.check != nullptr ? Tone::plain : Tone::good);
    }
  }
  add_cell(column,
           fmt::format("{}{}", card.passes() ? "PASS" : "MISS",
                       is_provisional(card.launches()) ? ", provisional" : ""),
           tone_of(acceptance, card));
  const Standing& standing = standings[subject];
  add_cell(column, standing.score ? format_number(*standing.score) : "none");
  add_cell(column, interval_text(standing));
  const bool is_shared = std::ranges::count(standings, standing.rank, &Standing::rank) > 1;
  add_cell(column, fmt::format("{}{}", standing.rank, is_shared ? ", shared" : ""));
  return column;
}

Grid opening_of(const Acceptance& acceptance, std::span<const Standing> standings) {
  Grid table = Grid::with_headings("", {"clause", "promised", "weight"});
  table.columns.back().left = false;
  const std::vector<ScoreLine> all = worst_lines(acceptance);
  for (const ScoreLine& line : all) {
    const bool counts = line.check != nullptr && is_scored(acceptance, *line.check->clause);
    table.add_line(
        {line.name, line.promised, counts ? fmt::format("{:g}", line.check->clause->weight) : "-"});
  }
  for (const char* name : {"Verdict", "Score", "Its interval", "Rank"})
    table.add_line({name, "", ""});
  for (std::size_t subject = 0; subject < standings.size(); ++subject)
    table.columns.push_back(column_of(acceptance, all, standings, subject));
  table.key = formula;
  return table;
}

/// As in "Ranking: 1. a and b (PASS); 3. c (MISS)."
std::string ranking_of(const Acceptance& acceptance, std::span<const Standing> standings) {
  std::map<std::size_t, std::vector<const Scorecard*>> by_rank;
  for (std::size_t subject = 0; subject < standings.size(); ++subject)
    by_rank[standings[subject].rank].push_back(&acceptance.subjects[subject]);
  std::vector<std::string> places;
  for (const auto& [rank, cards] : by_rank) {
    std::vector<std::string> names;
    for (const Scorecard* card : cards) names.push_back(card->subject->name);
    places.push_back(fmt::format("{}. {} ({})", rank, join(names, " and "),
                                 cards.front()->passes() ? "PASS" : "MISS"));
  }
  return "Ranking: " + join(places, "; ") + ".";
}

}  // namespace

Assessment overview_of(const Acceptance& acceptance) {
  const std::vector<Standing> standings = standings_of(acceptance);
  Assessment overview{.title = title_of("Scorecard", acceptance.jobs),
                      .verdict = headline_of(acceptance.subjects),
                      .opening = opening_of(acceptance, standings),
                      .findings = {ranking_of(acceptance, standings)},
                      .is_signed = true};
  for (const Scorecard& card : acceptance.subjects) {
    overview.tone = std::max(overview.tone, tone_of(acceptance, card));
    std::string about;
    for (const auto& [name, text] : about_acceptance(acceptance, card.subject->jobs))
      about += fmt::format("{}: {}.{}", name, text, about.empty() ? '\n' : ' ');
    overview.about.emplace_back(card.subject->name, trim(about));
  }
  overview.findings.emplace_back(
      "Each subject is judged alone, and the verdict on all of them needs each to pass.");
  return overview;
}

}  // namespace wirelap
