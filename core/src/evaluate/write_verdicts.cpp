#include <algorithm>

#include "evaluate/compare.hpp"
#include "evaluate/limits.hpp"
#include "results/json.hpp"

namespace wirelap {

std::string write_json(const Comparison& comparison) {
  Json json{{"format", comparison_format},
            {"version", 1},
            {"threshold", comparison.threshold},
            {"base_launches", comparison.base_launches},
            {"new_launches", comparison.new_launches}};
  Json cases = Json::array();
  for (const CaseComparison& c : comparison.cases) {
    Json entry = to_json(c.key);
    entry.update({{"new_backend", c.new_backend},
                  {"base_time", c.base_time},
                  {"new_time", c.new_time},
                  {"ratio", c.ratio()},
                  {"ci", to_json(c.ci)},
                  {"verdict", name_of(c.verdict)}});
    cases.push_back(std::move(entry));
  }
  json["comparisons"] = std::move(cases);
  for (const auto& [name, keys] :
       {std::pair{"only_base", &comparison.only_base}, {"only_new", &comparison.only_new}}) {
    Json& list = json[name] = Json::array();
    for (const CaseKey& key : *keys) list.push_back(to_json(key));
  }
  json["broken"] = comparison.broken;
  json["skipped"] = comparison.skipped;
  json["lost"] = comparison.lost;
  json["wrong_data"] = comparison.wrong_data;
  json["context_differences"] = comparison.differences;
  json["warnings"] = comparison.warnings;
  return dump(json, 1) + "\n";
}

std::string write_json(const Acceptance& acceptance) {
  Json limits = Json::array();
  for (const RuleCheck& check : acceptance.rules) {
    const Rule& rule = check.rule;
    Json rows = Json::array();
    for (const RowCheck& own : check.rows) {
      Json entry = to_json(own.row->key);
      entry.update({{"value", to_json(own.row->value(rule.metric))},
                    {"pass", own.passes},
                    {"borderline", own.borderline}});
      if (!own.shortfall.empty()) entry["shortfall"] = own.shortfall;
      rows.push_back(std::move(entry));
    }
    const auto bound = [](const std::optional<Bound>& own) {
      return own ? Json(own->value) : Json();
    };
    limits.push_back({{"file", rule.file},
                      {"line", rule.line},
                      {"metric", rule.metric},
                      {"min", bound(rule.min)},
                      {"max", bound(rule.max)},
                      {"pass", check.passes()},
                      {"rows", std::move(rows)}});
  }
  const std::vector<Row>& all = acceptance.results->rows;
  return dump({{"format", acceptance_format},
               {"version", 1},
               {"pass", acceptance.passes()},
               {"complete", acceptance.results->complete},
               {"wrong_data", std::ranges::count_if(all, &Row::has_wrong_data)},
               {"failed", std::ranges::count(all, Status::failed, &Row::status)},
               {"unverified", std::ranges::count_if(all, &Row::is_unverified)},
               {"limits", std::move(limits)}},
              1) +
         "\n";
}

}  // namespace wirelap
