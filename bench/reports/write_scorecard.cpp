// The scorecard for programs: JSON, CSV and JUnit XML.

#include <fmt/format.h>

#include <algorithm>

#include "base/escape.hpp"
#include "base/words.hpp"
#include "files/json.hpp"
#include "reports/about_jobs.hpp"
#include "reports/scorecard.hpp"
#include "reports/text_grid.hpp"
#include "reports/verdicts.hpp"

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
  Json json{{"name", clause.name},           {"file", clause.file},
            {"line", clause.line},           {"metric", clause.metric},
            {"min", bound(clause.min)},      {"max", bound(clause.max)},
            {"tolerance", clause.tolerance}, {"pass", true},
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

std::string test_suite_of(const Acceptance& acceptance, const Scorecard& card) {
  const std::vector<ScoreLine> lines = score_lines(acceptance, card);
  const std::string whose = acceptance.subjects.size() > 1 ? escaped(card.subject->name) : "";
  std::string text = fmt::format(
      "<testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\">\n<properties>\n",
      whose.empty() ? "wirelap" : whose, lines.size(),
      std::ranges::count(lines, false, &ScoreLine::passes));
  NamedTexts properties = about_subject(acceptance, card);
  properties.emplace_back("Verdict", headline_of({&card, 1}));
  for (const auto& [name, value] : properties)
    text += fmt::format("<property name=\"{}\" value=\"{}\"/>\n", name, escaped(value));
  text += "</properties>\n";
  for (const ScoreLine& line : lines) {
    std::string outcome = line.verdict;
    for (const auto& [heading, cell] : {std::pair{"promised", line.promised},
                                        {"measured", line.measured},
                                        {interval_heading(card), line.interval},
                                        {"margin", line.margin}}) {
      if (!cell.empty()) outcome += fmt::format("; {} {}", heading, cell);
    }
    outcome = escaped(outcome + "; " + line.note + provisional_note(card.launches()));
    text += fmt::format(
        "<testcase classname=\"acceptance{}\" "
        "name=\"{}\">{}<system-out>{}</system-out></testcase>\n",
        whose.empty() ? "" : "." + whose, escaped(line.name),
        line.passes ? "" : fmt::format("<failure message=\"{}\"/>", outcome), outcome);
  }
  return text + fmt::format("<system-err>{}</system-err>\n</testsuite>\n",
                            escaped(join(remarks_on(acceptance, card), "\n")));
}

}  // namespace

std::string write_json(const Acceptance& acceptance) {
  std::vector<std::string> warnings;
  Json subjects = Json::array();
  for (const Scorecard& card : acceptance.subjects) {
    for (const std::string& warning : card.warnings)
      warnings.push_back(of_subject(acceptance, card, warning));
    subjects.emplace_back(Json{{"name", card.subject->name}})
        .update(json_of_verdict({&card, 1}, warnings_of(acceptance, card),
                                about_subject(acceptance, card), score_lines(acceptance, card)));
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
      "subject_verdict,warnings\n";
  for (const Scorecard& card : acceptance.subjects) {
    const std::string of_card =
        fmt::format("{},{},{}", csv_text(card.subject->name), csv_text(headline_of({&card, 1})),
                    csv_text(printable(join(remarks_on(acceptance, card), " | "))));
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
  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const Scorecard& card : acceptance.subjects) text += test_suite_of(acceptance, card);
  return text + "</testsuites>\n";
}

}  // namespace wirelap
