#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <wirelap/plan/common_axes.hpp>
#include <wirelap/text/units.hpp>

#include "base/number.hpp"
#include "base/words.hpp"
#include "verdicts/clauses.hpp"

namespace wirelap {
namespace {

constexpr std::size_t most_combinations = 1000;

std::string trimmed_text(const TomlValue& value) { return std::string(trim(value.text())); }

/// Selects `text` in the form that rows hold: "4K" as 4096. Text that the axis rejects is no error
/// yet, since another test's param of that name may take it.
Selector selector_for(const AnyAxis& axis, const std::string& text) {
  Selector selector{.wanted = lower_case(text),
                    .chosen_by_run = axis.chosen_by_run,
                    .picks_ranks = axis.picks_ranks};
  if (const std::vector<Value> usual = Settings().stored(axis); usual.size() == 1)
    selector.if_absent = usual.front().text();
  try {
    selector.wanted = lower_case(axis.parse(selector.wanted).text());
  } catch (const UsageError& error) {
    selector.fault = error.what();
  }
  return selector;
}

Range parse_range(const std::string& text, bool of_bytes) {
  const auto number = [&](std::string_view part) {
    return of_bytes ? parse_size(part) : parse_count(part);
  };
  const auto after = [&](std::string_view sign) { return number(text.substr(sign.size())); };
  for (const char* sign : {">=", "\u2265"}) {
    if (text.starts_with(sign)) return {text, after(sign), UINT64_MAX};
  }
  for (const char* sign : {"<=", "\u2264"}) {
    if (text.starts_with(sign)) return {text, 0, after(sign)};
  }
  if (text.starts_with('>')) return {text, after(">") + 1, UINT64_MAX};
  if (text.starts_with('<') && after("<") > 0) return {text, 0, after("<") - 1};
  const std::size_t colon = text.find(':');
  const Range range{text, number(text.substr(0, colon)), number(text.substr(colon + 1)),
                    colon != std::string::npos};
  if (range.high < range.low)
    throw UsageError(fmt::format("the range '{}' ends below its start", text));
  return range;
}

/// Whether `text` could be one number with thousands separators, such as "8,192".
bool has_digit_groups(const std::string& text) {
  const std::vector<std::string> groups = split(text, ',');
  return groups.size() > 1 && groups.front().size() <= 3 &&
         text.find_first_not_of("0123456789,") == std::string::npos &&
         std::ranges::all_of(std::span(groups).subspan(1),
                             [](auto& group) { return group.size() == 3; });
}

Ranges parse_ranges(const TomlValue& value, bool of_bytes) {
  Ranges ranges;
  const bool is_list = value.kind == TomlValue::Kind::list;
  for (const TomlValue& item : is_list ? std::span(value.items) : std::span(&value, 1)) {
    if (has_digit_groups(trimmed_text(item))) {
      throw UsageError(
          fmt::format("'{}' could be one number or a list; leave the commas out, or put it in [ ]",
                      item.text()));
    }
    for (const std::string& text : split(item.text(), ','))
      ranges.push_back(parse_range(text, of_bytes));
  }
  if (ranges.empty()) throw UsageError("the list is empty");
  return ranges;
}

double parse_tolerance(const std::string& text) {
  const std::optional<Quantity> share = split_quantity(text);
  if (!share || share->unit != "%" || share->number < 0 || share->number >= 100)
    throw UsageError(fmt::format("write the tolerance '{}' as in \"5%\", below 100%", text));
  return share->number / 100;
}

double parse_weight(const std::string& text) {
  const std::optional<Quantity> weight = split_quantity(text);
  if (!weight || !weight->unit.empty() || weight->number < 0 || weight->number > 1e6)
    throw UsageError(fmt::format("write the weight '{}' as a number from 0 to 1000000", text));
  return weight->number;
}

class ClauseReader {
 public:
  ClauseReader(const Registry& registry, std::span<const Launches> jobs)
      : units_(metric_units(registry)), axes_(param_axes(registry)) {
    for (const auto& [param, axis] : axes_) params_.insert(param);
    for (const Launches& job : jobs) {
      for (const Results& run : job.runs) learn_from(run.rows);
    }
    keys_.insert(keys_.end(), params_.begin(), params_.end());
  }

  [[nodiscard]] Clause read(const TomlValue& table) const {
    const TomlValue flat = flattened(table);
    TomlValue::Entries entries = flat.entries(keys_);
    Clause clause{.file = table.file, .line = table.line};
    if (!entries.contains("metric") || (!entries.contains("min") && !entries.contains("max")))
      table.refuse("a clause needs a metric, and a min or a max");
    const std::string test = entries.contains("test") ? trimmed_text(*entries["test"]) : "";
    entries["metric"]->at([&] { read_metric(*entries["metric"], lower_case(test), clause); });
    std::vector<std::string> selection;
    for (const TomlValue& value : flat.items) {
      value.at([&] {
        if (!read_promise(value, clause)) selection.push_back(read_selector(value, clause));
      });
    }
    std::size_t combinations = 1;
    for (const auto& [what, ranges] : clause.counts)
      combinations = std::min(combinations * ranges.size(), most_combinations + 1);
    if (combinations > most_combinations)
      table.refuse(
          fmt::format("the clause's lists may have at most {} combinations", most_combinations));
    if (clause.min && clause.max && clause.min->value > clause.max->value)
      table.refuse("min is above max");
    clause.selection = selection.empty() ? "every row" : join(selection);
    if (clause.name.empty()) clause.name = name_for(clause, flat);
    return clause;
  }

 private:
  void learn_from(const std::vector<Row>& rows) {
    for (const Row& row : rows) {
      for (const auto& [param, value] : row.key.params) params_.insert(param);
      for (const auto& [metric, figure] : row.metrics)
        units_.by_name.try_emplace(metric, figure.unit);
    }
  }

  /// Params may stand in the clause itself, or in a table `params`.
  static TomlValue flattened(TomlValue table) {
    for (TomlValue& value : std::exchange(table.items, {})) {
      if (value.name() == "params" && value.kind == TomlValue::Kind::table) {
        std::ranges::move(flattened(value).items, std::back_inserter(table.items));
      } else {
        table.items.push_back(std::move(value));
      }
    }
    return table;
  }

  /// The key's name, or "param" if a test has a param of that name. A program's own test may have
  /// one named like a clause's key, such as `tolerance`, and the param then wins.
  [[nodiscard]] std::string role_of(const TomlValue& value) const {
    return params_.contains(value.name()) ? "param" : value.name();
  }

  void read_metric(const TomlValue& value, const std::string& test, Clause& clause) const {
    clause.metric = units_.name_for(trimmed_text(value), test);
    std::vector<std::string> known;
    for (const auto& [metric, unit] : units_.by_name) known.push_back(metric);
    if (!units_.by_name.contains(clause.metric)) throw unknown_word("metric", clause.metric, known);
    clause.base_unit = units_.by_name.at(clause.metric);
  }

  /// Reads a key that does not select rows, such as `min`. Returns false for one that does.
  bool read_promise(const TomlValue& value, Clause& clause) const {
    const std::string key = value.name();
    if (key == "min" || key == "max") {
      (key == "min" ? clause.min : clause.max) = parse_bound(value.text(), clause.base_unit);
    } else if (role_of(value) == "name") {
      clause.name = trimmed_text(value);
    } else if (role_of(value) == "tolerance") {
      clause.tolerance = parse_tolerance(trimmed_text(value));
    } else if (role_of(value) == "weight") {
      clause.weight = parse_weight(trimmed_text(value));
    } else if (role_of(value) == "verified") {
      clause.needs_verified = detail::parse_flag(lower_case(trimmed_text(value)));
    } else {
      return key == "metric";
    }
    return true;
  }

  /// Reads a key that selects rows. Returns "KEY VALUE", for `Clause::selection`.
  std::string read_selector(const TomlValue& value, Clause& clause) const {
    const std::string key = value.name();
    const std::string role = role_of(value);
    if (key == "bytes" || key == "ranks" || role == "hosts" || role == "ranks_per_host") {
      clause.counts[key] = parse_ranges(value, key == "bytes");
      return key + " " + text_of_ranges(clause.counts[key]);
    }
    const std::string text = trimmed_text(value);
    if (role == "job" || role == "variant") {
      (role == "job" ? clause.job : clause.variant) = lower_case(text);
    } else if (role == "across_hosts") {
      clause.across_hosts = detail::parse_flag(lower_case(text));
    } else if (axes_.contains(key) && axes_.at(key).parse) {
      clause.selects[key] = selector_for(axes_.at(key), text);
    } else {
      const std::vector<std::string> modes{"blocking", "nonblocking"};
      if (key == "mode" && std::ranges::count(modes, lower_case(text)) == 0)
        throw unknown_word("mode", text, modes);
      clause.selects[key] = {lower_case(text),
                             key == axes::memory_kinds.name ? axes::memory_kinds.default_text : ""};
    }
    return key + " " + text;
  }

  static std::string text_of_ranges(const Ranges& ranges) {
    std::vector<std::string> texts;
    for (const Range& range : ranges) texts.push_back(range.text);
    return join(texts, " or ");
  }

  /// Makes a name for a clause that has none, as in "time of latency send 8 B".
  static std::string name_for(const Clause& clause, const TomlValue& table) {
    std::vector<std::string> words;
    for (const TomlValue& value : table.items) {
      const std::string key = value.name();
      if (clause.counts.contains(key)) {
        words.push_back(text_of_ranges(clause.counts.at(key)) +
                        (key == "bytes" ? " B" : " " + key));
      } else if (key == "test" || key == "op" || key == "backend" || key == "mode" ||
                 key == "job") {
        words.push_back(trimmed_text(value));
      } else if (clause.selects.contains(key)) {
        words.push_back(key + (clause.selects.at(key).wanted == "true" ? "" : "=" + value.text()));
      }
    }
    return clause.metric + " of " + (words.empty() ? "every row" : join(words, " "));
  }

  MetricUnits units_;
  std::map<std::string, AnyAxis> axes_;
  std::set<std::string> params_;
  std::vector<std::string> keys_{
      "name",   "job",   "variant", "test",           "op",           "backend", "mode",
      "bytes",  "ranks", "hosts",   "ranks_per_host", "across_hosts", "memory",  "verified",
      "metric", "min",   "max",     "tolerance",      "weight"};
};

}  // namespace

std::vector<Clause> read_clauses(const TomlValue& limit, const Registry& registry,
                                 std::span<const Launches> jobs) {
  const ClauseReader reader(registry, jobs);
  std::vector<Clause> clauses;
  for (const TomlValue& table : limit.tables()) clauses.push_back(reader.read(table));
  return clauses;
}

}  // namespace wirelap
