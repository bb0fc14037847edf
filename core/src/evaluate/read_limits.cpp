#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <set>
#include <wirelap/text/units.hpp>

#include "evaluate/limits.hpp"
#include "results/read.hpp"
#include "text/words.hpp"

namespace wirelap {
namespace {

std::string text_in(const toml::node& node) {
  if (const auto* text = node.as_string()) return std::string(trim(text->get()));
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  throw UsageError("expected one text, number or true or false");
}

/// `text` as rows hold it: "4K" as 4096. What the axis cannot read may be another test's value.
Selector selector_for(const AnyAxis& axis, const std::string& text) {
  Selector selector{.wanted = lower_case(text), .chosen_by_run = axis.chosen_by_run};
  if (const std::vector<Value> usual = Settings().stored(axis); usual.size() == 1)
    selector.if_absent = usual.front().text();
  try {
    selector.wanted = lower_case(axis.parse(selector.wanted).text());
  } catch (const UsageError& error) {
    selector.fault = error.what();
  }
  return selector;
}

class RuleReader {
 public:
  RuleReader(std::string name, const Registry& registry, const Results& results)
      : name_(std::move(name)), units_(metric_units(registry)), axes_(param_axes(registry)) {
    std::set<std::string> params;
    for (const auto& [param, axis] : axes_) params.insert(param);
    for (const Row& row : results.rows) {
      for (const auto& [param, value] : row.key.params) params.insert(param);
      for (const auto& [metric, figure] : row.metrics) units_.try_emplace(metric, figure.unit);
    }
    keys_.insert(keys_.end(), params.begin(), params.end());
  }

  /// Runs `step`, and gives its error the place of `node`.
  template <class Step>
  void at(const toml::node& node, Step step) const {
    try {
      step();
    } catch (const UsageError& error) {
      if (std::string_view(error.what()).starts_with(name_ + ", line")) throw;
      throw UsageError(
          fmt::format("{}, line {}: {}", name_, node.source().begin.line, error.what()));
    }
  }

  [[nodiscard]] Rule read(const toml::table& table) const {
    std::map<std::string, const toml::node*> entries;
    collect(table, entries);
    Rule rule{.file = name_, .line = static_cast<int>(table.source().begin.line)};
    if (!entries.contains("metric") || (!entries.contains("min") && !entries.contains("max"))) {
      throw UsageError("a limit needs a metric, and a min or a max");
    }
    at(*entries["metric"], [&] {
      rule.metric = lower_case(text_in(*entries["metric"]));
      std::vector<std::string> known;
      for (const auto& [metric, unit] : units_) known.push_back(metric);
      if (!units_.contains(rule.metric)) throw unknown_word("metric", rule.metric, known);
    });
    entries.erase("metric");
    for (const auto& entry : entries)
      at(*entry.second, [&] { apply(entry.first, text_in(*entry.second), rule); });
    if (rule.min && rule.max && rule.min->value > rule.max->value)
      throw UsageError("min is above max");
    return rule;
  }

 private:
  /// Params may stand in the rule itself, or in a table `params`.
  void collect(const toml::table& table, std::map<std::string, const toml::node*>& entries) const {
    for (const auto& entry : table) {
      at(entry.second, [&] {
        const std::string key = lower_case(trim(entry.first.str()));
        if (key == "params" && entry.second.is_table())
          return collect(*entry.second.as_table(), entries);
        if (std::ranges::count(keys_, key) == 0)
          throw unknown_word("key", entry.first.str(), keys_);
        if (!entries.emplace(key, &entry.second).second)
          throw UsageError(fmt::format("'{}' is given twice", key));
      });
    }
  }

  void apply(const std::string& key, const std::string& text, Rule& rule) const {
    if (key == "min" || key == "max") {
      (key == "min" ? rule.min : rule.max) = parse_bound(text, units_.at(rule.metric));
    } else if (key == "bytes") {
      rule.selects[key] = {std::to_string(parse_size(text))};
    } else if (key == "ranks") {
      rule.selects[key] = {std::to_string(parse_count(text))};
    } else if (axes_.contains(key) && axes_.at(key).parse) {
      rule.selects[key] = selector_for(axes_.at(key), text);
    } else {
      const std::vector<std::string> modes{"blocking", "nonblocking"};
      if (key == "mode" && std::ranges::count(modes, lower_case(text)) == 0)
        throw unknown_word("mode", text, modes);
      rule.selects[key] = {lower_case(text)};
    }
  }

  std::string name_;
  MetricUnits units_;
  std::map<std::string, AnyAxis> axes_;
  std::vector<std::string> keys_{"test",  "op",     "backend", "mode", "bytes",
                                 "ranks", "metric", "min",     "max"};
};

/// The parser recurses over dotted keys without a limit of its own.
void check_depth(const std::string& text, const std::string& name) {
  int number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++number;
    if (line.starts_with('#') || std::ranges::count(line, '.') <= 8 * deepest_nesting) continue;
    throw UsageError(
        fmt::format("{}, line {}: nested more than {} deep", name, number, deepest_nesting));
  }
}

}  // namespace

std::vector<Rule> parse_limits(const std::string& text, const std::string& name,
                               const Registry& registry, const Results& results) {
  check_depth(text, name);
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw UsageError(fmt::format("{}, line {}: not valid TOML: {}", name, error.source().begin.line,
                                 error.description()));
  }
  const RuleReader reader(name, registry, results);
  std::vector<Rule> rules;
  for (const auto& entry : root) {
    reader.at(entry.second, [&] {
      if (lower_case(trim(entry.first.str())) != "limit")
        throw unknown_word("key", entry.first.str(), std::vector<std::string>{"limit"});
      if (!entry.second.is_array_of_tables())
        throw UsageError("write each rule under [[limit]], with two brackets");
      for (const toml::node& rule : *entry.second.as_array()) {
        reader.at(rule, [&] { rules.push_back(reader.read(*rule.as_table())); });
      }
    });
  }
  if (rules.empty())
    throw UsageError(name + ": there is no [[limit]], so nothing would be checked");
  std::ranges::sort(rules, {}, &Rule::line);
  return rules;
}

}  // namespace wirelap
