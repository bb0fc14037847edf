// The scorecard for programs: JSON, CSV, JUnit XML and Prometheus's text.

#include <fmt/format.h>

#include <algorithm>

#include "base/escape.hpp"
#include "base/words.hpp"
#include "files/json.hpp"
#include "files/prometheus.hpp"
#include "reports/about_jobs.hpp"
#include "reports/junit.hpp"
#include "reports/scorecard.hpp"
#include "reports/text_grid.hpp"
#include "reports/verdicts.hpp"
#include "verdicts/ranking.hpp"

namespace wirelap {
namespace {

Json json_of_row(const RowCheck& row, const Subject& subject) {
  Json entry = to_json(row.key);
  entry.update({{"subject", subject.name},
                {"job", row.job->job},
                {"value", to_json(row.value)},
                {"ci", to_json(row.ci)},
                {"launches", row.launches},
                {"margin", to_json(row.margin)},
                {"pass", row.passes()},
                {"borderline", row.borderline()}});
  if (!row.job->variant.empty()) entry["variant"] = row.job->variant;
  if (!row.shortfall.empty()) entry["shortfall"] = row.shortfall;
  return entry;
}

/// What is said of one subject among several starts with its name.
std::string of_subject(const Acceptance& acceptance, const Scorecard& card,
                       const std::string& text) {
  const std::string& name = card.subject->name;
  return acceptance.subjects.size() == 1 || text.starts_with(name + "/") ? text
                                                                         : name + ": " + text;
}

Json json_of_clause(const Acceptance& acceptance, const Clause& clause) {
  const auto bound = [](const std::optional<Bound>& own) {
    return own ? Json(own->value) : Json();
  };
  Json json{{"name", clause.name},           {"file", clause.file},      {"line", clause.line},
            {"metric", clause.metric},       {"min", bound(clause.min)}, {"max", bound(clause.max)},
            {"tolerance", clause.tolerance}, {"weight", clause.weight},  {"pass", true},
            {"rows", Json::array()},         {"gaps", Json::array()}};
  for (const Scorecard& card : acceptance.subjects) {
    const auto check = std::ranges::find(card.clauses, &clause, &ClauseCheck::clause);
    if (check == card.clauses.end()) continue;
    if (!check->passes()) json["pass"] = false;
    for (const RowCheck& row : check->rows) json["rows"].push_back(json_of_row(row, *card.subject));
    for (const std::string& gap : check->gaps)
      json["gaps"].push_back(of_subject(acceptance, card, gap));
  }
  return json;
}

/// A line's figures as numbers, in its clause's own unit.
struct Figures {
  explicit Figures(const ScoreLine& line) {
    if (line.check == nullptr) return;
    const Bound written = line.check->clause->written();
    unit = written.unit;
    const RowCheck* row = line.row;
    if (row == nullptr || row->absence) return;
    measured = row->value.value_or(0) / written.scale;
    if (row->ci) interval = {row->ci->low / written.scale, row->ci->high / written.scale};
    if (row->shortfall.empty()) margin = row->margin.value_or(0) / written.scale;
  }

  std::string unit;
  std::optional<double> measured;
  std::optional<Interval> interval;
  std::optional<double> margin;
};

Json json_of_lines(const std::vector<ScoreLine>& lines) {
  Json json = Json::array();
  for (const ScoreLine& line : lines) {
    const Figures figures(line);
    json.push_back({{"name", line.name},
                    {"subject", line.card->subject->name},
                    {"promised", line.promised},
                    {"measured", to_json(figures.measured)},
                    {"interval", to_json(figures.interval)},
                    {"margin", to_json(figures.margin)},
                    {"unit", figures.unit},
                    {"verdict", line.verdict},
                    {"note", line.note}});
  }
  return json;
}

/// The keys that one subject has, and that all of them have together.
Json json_of_verdict(std::span<const Scorecard> cards, const std::vector<std::string>& warnings,
                     const NamedTexts& about, const std::vector<ScoreLine>& lines) {
  std::vector<Damage> damage;
  std::size_t failed = 0;
  std::size_t unverified = 0;
  for (const Scorecard& card : cards) {
    std::ranges::copy(card.damage, std::back_inserter(damage));
    failed += card.failed.size();
    unverified += card.unverified;
  }
  const auto count = [&](Damage::Kind kind) {
    return static_cast<std::size_t>(std::ranges::count(damage, kind, &Damage::kind));
  };
  Json json{{"pass", std::ranges::all_of(cards, &Scorecard::passes)},
            {"verdict", headline_of(cards)},
            {"complete", count(Damage::incomplete) == 0},
            {"wrong_data", count(Damage::wrong_data)},
            {"failed", count(Damage::wrong_data) + failed},
            {"unverified", unverified},
            {"damage", to_json(damage)},
            {"warnings", warnings}};
  if (is_provisional(launches_of(cards))) json["provisional"] = true;
  for (const auto& [name, text] : about) json["about"][lower_case(name)] = text;
  json["scorecard"] = json_of_lines(lines);
  return json;
}

/// All that the page says of a subject outside its tables, for the formats that have only a table.
std::vector<std::string> remarks_on(const Acceptance& acceptance, const Scorecard& card) {
  std::vector<std::string> remarks = texts_of(card.damage);
  for (const auto& more : {card.failed, warnings_of(acceptance, card), caveats_of(card)})
    std::ranges::copy(more, std::back_inserter(remarks));
  for (const auto& [heading, text] : card.subject->about) remarks.push_back(heading + ": " + text);
  return remarks;
}

JunitSuite test_suite_of(const Acceptance& acceptance, const Scorecard& card) {
  const bool is_alone = acceptance.subjects.size() == 1;
  JunitSuite suite{is_alone ? "wirelap" : card.subject->name,
                   "acceptance" + (is_alone ? "" : "." + card.subject->name),
                   about_subject(acceptance, card), remarks_on(acceptance, card)};
  suite.properties.emplace_back("Verdict", headline_of({&card, 1}));
  for (const ScoreLine& line : score_lines(acceptance, card)) {
    std::string outcome = line.verdict;
    for (const auto& [heading, cell] : {std::pair{"promised", line.promised},
                                        {"measured", line.measured},
                                        {interval_heading(card), line.interval},
                                        {"margin", line.margin}}) {
      if (!cell.empty()) outcome += fmt::format("; {} {}", heading, cell);
    }
    suite.tests.push_back(
        {line.name, line.passes, outcome + "; " + line.note + provisional_note(card.launches())});
  }
  return suite;
}

void add_gauges(const ScoreLine& line, const Gauges::Labels& labels, Gauges& gauges) {
  gauges.add("clause_pass", "1 if the subject meets the clause", labels, line.passes ? 1 : 0);
  if (line.check == nullptr) return;
  const Clause& clause = *line.check->clause;
  const auto add = [&](const std::string& name, const char* help, std::optional<double> value) {
    if (value) gauges.add(name + Gauges::ending_for(clause.base_unit), help, labels, *value);
  };
  if (line.row != nullptr)
    add("clause_measured", "The figure of the clause's worst case", line.row->value);
  if (clause.min) add("clause_min", "The least that the clause promises", clause.min->value);
  if (clause.max) add("clause_max", "The most that the clause promises", clause.max->value);
}

}  // namespace

std::string write_json(const Acceptance& acceptance) {
  std::vector<std::string> warnings;
  Json subjects = Json::array();
  const std::vector<Standing> standings = standings_of(acceptance);
  for (const Scorecard& card : acceptance.subjects) {
    const Standing& standing = standings[subjects.size()];
    for (const std::string& warning : card.warnings)
      warnings.push_back(of_subject(acceptance, card, warning));
    subjects.emplace_back(Json{{"name", card.subject->name}})
        .update(json_of_verdict({&card, 1}, warnings_of(acceptance, card),
                                about_subject(acceptance, card), score_lines(acceptance, card)));
    if (standings.size() == 1) continue;
    subjects.back().update(
        {{"score", to_json(standing.score)},
         {"score_interval", standing.score ? to_json(standing.interval) : Json()},
         {"rank", standing.rank}});
  }
  std::ranges::copy(acceptance.warnings, std::back_inserter(warnings));
  Json json{{"format", acceptance_format}, {"version", 1}};
  json.update(json_of_verdict(acceptance.subjects, warnings,
                              about_acceptance(acceptance, acceptance.jobs),
                              worst_lines(acceptance)));
  json["subjects"] = std::move(subjects);
  for (const Clause& clause : acceptance.clauses)
    json["limits"].push_back(json_of_clause(acceptance, clause));
  return dump(json, 1) + "\n";
}

std::string write_csv(const Acceptance& acceptance) {
  const auto number = [](std::optional<double> value) {
    return value ? fmt::format("{:.6g}", *value) : "";
  };
  std::string text =
      "name,promised,measured,interval_low,interval_high,margin,unit,verdict,note,subject,"
      "subject_verdict,warnings,score,rank\n";
  const std::vector<Standing> standings = standings_of(acceptance);
  for (std::size_t index = 0; const Scorecard& card : acceptance.subjects) {
    const Standing& standing = standings[index++];
    const std::string of_card = fmt::format(
        "{},{},{},{}", csv_text(card.subject->name), csv_text(headline_of({&card, 1})),
        csv_text(printable(join(remarks_on(acceptance, card), " | "))),
        standings.size() > 1 ? fmt::format("{},{}", number(standing.score), standing.rank) : ",");
    for (const ScoreLine& line : score_lines(acceptance, card)) {
      const Figures figures(line);
      const std::optional<Interval>& ends = figures.interval;
      text += fmt::format("{},{},{},{},{},{},{},{},{}\n", csv_text(line.name),
                          csv_text(line.promised), number(figures.measured),
                          ends ? number(ends->low) + "," + number(ends->high) : ",",
                          number(figures.margin), csv_text(figures.unit), csv_text(line.verdict),
                          csv_text(line.note), of_card);
    }
  }
  return text;
}

std::string write_junit(const Acceptance& acceptance) {
  std::vector<JunitSuite> suites;
  for (const Scorecard& card : acceptance.subjects)
    suites.push_back(test_suite_of(acceptance, card));
  return write_junit(suites);
}

std::string write_prometheus(const Acceptance& acceptance, const std::filesystem::path& file) {
  Gauges gauges(file);
  const std::vector<Standing> standings = standings_of(acceptance);
  for (std::size_t index = 0; const Scorecard& card : acceptance.subjects) {
    const Standing& standing = standings[index++];
    // A lone subject is often named after its files, which would start a new series each night.
    const std::string name = standings.size() > 1 ? card.subject->name : "";
    const Gauges::Labels subject{{"subject", name}};
    gauges.add("subject_pass", "1 if the subject meets every clause on sound evidence", subject,
               card.passes() ? 1 : 0);
    gauges.add("subject_launches", "The fewest launches behind any figure", subject,
               static_cast<double>(card.launches()));
    std::optional<std::time_t> latest;
    for (const Launches& job : card.subject->jobs) {
      for (const Results& run : job.runs) latest = std::max(latest, start_time_of(run.context));
    }
    if (latest) {
      gauges.add("subject_timestamp_seconds", "When the subject's latest launch began", subject,
                 static_cast<double>(*latest));
    }
    if (standing.score && standings.size() > 1)
      gauges.add("subject_score", "How the figures stand to the bounds", subject, *standing.score);
    if (standings.size() > 1)
      gauges.add("subject_rank", "1 for the best", subject, static_cast<double>(standing.rank));
    for (const ScoreLine& line : score_lines(acceptance, card))
      add_gauges(line, {{"subject", name}, {"clause", line.name}}, gauges);
  }
  return gauges.text();
}

}  // namespace wirelap
