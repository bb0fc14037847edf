// A trend for programs: JSON and CSV.

#include <fmt/format.h>

#include <wirelap/results/facts.hpp>

#include "base/escape.hpp"
#include "files/json.hpp"
#include "files/write.hpp"
#include "reports/trend_text.hpp"
#include "reports/verdicts.hpp"

namespace wirelap {
namespace {

std::string date_at(const Trend& trend, std::size_t occasion) {
  return facts::run::date.text(trend.history->occasions[occasion].context.run);
}

Json json_of_case(const Trend& trend, const CaseTrend& own) {
  const CaseHistory& history = *own.history;
  Json json = to_json(history.key);
  json.update({{"job", history.job},
               {"metric", history.metric},
               {"unit", history.unit},
               {"verdict", verdict_on(trend, own)},
               {"worse", own.is_worse()},
               {"latest", history.figures.back()},
               {"latest_date", date_at(trend, history.occasions.back())},
               {"out_of_line", own.latest == CaseTrend::worse || own.latest == CaseTrend::better},
               {"changes", Json::array()}});
  for (std::size_t index = 1; index < own.levels.size(); ++index) {
    const Level& level = own.levels[index];
    const std::size_t occasion = history.occasions[level.begin];
    json["changes"].push_back(
        {{"date", date_at(trend, occasion)},
         {"before", own.levels[index - 1].figure},
         {"after", level.figure},
         {"ratio", level.ratio},
         {"context",
          changes_of_context(*trend.history, history.occasions[level.begin - 1], occasion)}});
  }
  return json;
}

}  // namespace

std::string write_json(const Trend& trend) {
  Json json{{"format", trend_format},
            {"version", 1},
            {"pass", trend.passes()},
            {"verdict", headline_of(trend)},
            {"threshold", trend.threshold},
            {"damage", to_json(trend.damage)},
            {"warnings", trend.history->warnings},
            {"cases", Json::array()}};
  for (const CaseTrend& own : trend.cases) json["cases"].push_back(json_of_case(trend, own));
  return dump(json, 1) + "\n";
}

std::string write_csv(const Trend& trend) {
  std::string text = fmt::format("date,job,{},metric,unit,value,level\n", csv_headings_of_key);
  for (const CaseTrend& own : trend.cases) {
    const CaseHistory& history = *own.history;
    const std::string cells =
        fmt::format("{},{},{},{}", csv_text(history.job), csv_cells(history.key),
                    csv_text(history.metric), csv_text(history.unit));
    for (const Level& level : own.levels) {
      for (std::size_t index = level.begin; index < level.end; ++index) {
        text += fmt::format("{},{},{},{}\n", csv_text(date_at(trend, history.occasions[index])),
                            cells, history.figures[index], level.figure);
      }
    }
  }
  return text;
}

}  // namespace wirelap
