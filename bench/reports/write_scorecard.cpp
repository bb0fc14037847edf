// The scorecard for programs: JSON, CSV and JUnit XML.

#include <fmt/format.h>

#include <algorithm>

#include "base/escape.hpp"
#include "base/words.hpp"
#include "files/json.hpp"
#include "reports/scorecard.hpp"
#include "reports/verdicts.hpp"

namespace wirelap {
namespace {

Json json_of_row(const RowCheck& row) {
  Json entry = to_json(row.key);
  entry.update({{"job", row.job->job},
                {"value", to_json(row.value)},
                {"ci", to_json(row.ci)},
                {"margin", to_json(row.margin)},
                {"pass", row.passes},
                {"borderline", row.borderline}});
  if (!row.job->variant.empty()) entry["variant"] = row.job->variant;
  if (!row.shortfall.empty()) entry["shortfall"] = row.shortfall;
  return entry;
}

Json json_of_clause(const ClauseCheck& check) {
  const Clause& clause = check.clause;
  const auto bound = [](const std::optional<Bound>& own) {
    return own ? Json(own->value) : Json();
  };
  Json rows = Json::array();
  for (const RowCheck& row : check.rows) rows.push_back(json_of_row(row));
  return {{"name", clause.name},           {"file", clause.file},      {"line", clause.line},
          {"metric", clause.metric},       {"min", bound(clause.min)}, {"max", bound(clause.max)},
          {"tolerance", clause.tolerance}, {"pass", check.passes()},   {"rows", std::move(rows)}};
}

/// A line's figures as numbers, in its clause's own unit.
struct Figures {
  explicit Figures(const ScoreLine& line) {
    if (line.check == nullptr) return;
    const Bound written = line.check->clause.written();
    unit = written.unit;
    const RowCheck* row = line.check->worst();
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

}  // namespace

std::string write_json(const Acceptance& acceptance) {
  Json json{{"format", acceptance_format},
            {"version", 1},
            {"pass", acceptance.passes()},
            {"verdict", overall_verdict(acceptance)},
            {"complete", acceptance.unfinished.empty()},
            {"wrong_data", acceptance.wrong_data.size()},
            {"failed", acceptance.wrong_data.size() + acceptance.failed.size()},
            {"unverified", acceptance.unverified},
            {"warnings", acceptance.warnings}};
  for (const auto& [name, text] : about_acceptance(acceptance))
    json["about"][lower_case(name)] = text;
  for (const ScoreLine& line : score_lines(acceptance)) {
    const Figures figures(line);
    json["scorecard"].push_back({{"name", line.name},
                                 {"promised", line.promised},
                                 {"measured", to_json(figures.measured)},
                                 {"interval", to_json(figures.interval)},
                                 {"margin", to_json(figures.margin)},
                                 {"unit", figures.unit},
                                 {"verdict", line.verdict},
                                 {"note", line.note}});
  }
  for (const ClauseCheck& check : acceptance.clauses)
    json["limits"].push_back(json_of_clause(check));
  return dump(json, 1) + "\n";
}

std::string write_csv(const Acceptance& acceptance) {
  const auto number = [](std::optional<double> value) {
    return value ? fmt::format("{:.6g}", *value) : "";
  };
  std::string text = "name,promised,measured,interval_low,interval_high,margin,unit,verdict,note\n";
  for (const ScoreLine& line : score_lines(acceptance)) {
    const Figures figures(line);
    const std::optional<Interval>& ends = figures.interval;
    text += fmt::format("{},{},{},{},{},{},{},{}\n", csv_text(line.name), csv_text(line.promised),
                        number(figures.measured),
                        ends ? number(ends->low) + "," + number(ends->high) : ",",
                        number(figures.margin), csv_text(figures.unit), csv_text(line.verdict),
                        csv_text(line.note));
  }
  return text;
}

std::string write_junit(const Acceptance& acceptance) {
  const std::vector<ScoreLine> lines = score_lines(acceptance);
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "<testsuite name=\"wirelap\" tests=\"{}\" failures=\"{}\" errors=\"0\">\n<properties>\n",
      lines.size(), std::ranges::count(lines, false, &ScoreLine::passes));
  for (const auto& [name, value] : about_acceptance(acceptance))
    text += fmt::format("<property name=\"{}\" value=\"{}\"/>\n", name, escaped(value));
  text += "</properties>\n";
  for (const ScoreLine& line : lines) {
    std::string outcome = line.verdict;
    for (const auto& [heading, cell] : {std::pair{"promised", line.promised},
                                        {"measured", line.measured},
                                        {"interval", line.interval},
                                        {"margin", line.margin}}) {
      if (!cell.empty()) outcome += fmt::format("; {} {}", heading, cell);
    }
    outcome = escaped(outcome + "; " + line.note);
    text += fmt::format(
        "<testcase classname=\"acceptance\" name=\"{}\">{}<system-out>{}</system-out></testcase>\n",
        escaped(line.name), line.passes ? "" : fmt::format("<failure message=\"{}\"/>", outcome),
        outcome);
  }
  return text + "</testsuite>\n</testsuites>\n";
}

}  // namespace wirelap
