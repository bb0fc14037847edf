#include "results/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>

#include "results/json.hpp"
#include "text/words.hpp"

namespace wirelap {
namespace {

namespace fs = std::filesystem;
using Parsed = nlohmann::json;
using SampleLists = std::vector<std::vector<double>>;

/// A value, and the way to it.
class Node {
 public:
  Node(const Parsed& value, const Node* parent, std::string step)
      : value_(value), parent_(parent), step_(std::move(step)) {}

  [[noreturn]] void refuse(const std::string& why) const {
    throw UsageError(fmt::format("{}: {}", place(), why));
  }

  [[nodiscard]] bool is_null() const { return value_.is_null(); }
  [[nodiscard]] bool is_object() const { return value_.is_object(); }
  [[nodiscard]] std::string text() const {
    return as(value_.is_string(), "text").get<std::string>();
  }
  [[nodiscard]] std::string name() const { return lower_case(trim(text())); }
  [[nodiscard]] double number() const { return as(value_.is_number(), "a number").get<double>(); }
  [[nodiscard]] bool flag() const { return as(value_.is_boolean(), "true or false").get<bool>(); }
  [[nodiscard]] std::uint64_t count(std::uint64_t most = INT32_MAX) const {
    return as(value_.is_number_unsigned() && value_.get<std::uint64_t>() <= most,
              "a whole number in range")
        .get<std::uint64_t>();
  }
  [[nodiscard]] std::optional<double> number_or_null() const {
    return is_null() ? std::nullopt : std::optional(number());
  }

  /// The place of the name among `known`.
  [[nodiscard]] std::size_t choice(const std::vector<std::string>& known) const {
    const auto found = std::ranges::find(known, name());
    if (found == known.end()) refuse(unknown_word("value", text(), known).what());
    return static_cast<std::size_t>(found - known.begin());
  }

  [[nodiscard]] Value scalar() const {
    if (value_.is_boolean()) return flag();
    if (value_.is_number_integer()) return value_.get<std::int64_t>();
    return value_.is_number() ? Value(number()) : Value(text());
  }

  template <class Visit>
  void each_item(Visit visit) const {
    std::size_t index = 0;
    for (const Parsed& item : as(value_.is_array(), "a list"))
      visit(Node(item, this, "[" + std::to_string(index++) + "]"));
  }

  template <class Visit>
  void each_member(Visit visit) const {
    for (const auto& [key, member] : as(value_.is_object(), "an object").items())
      visit(key, Node(member, this, "." + key));
  }

  /// Calls `visit(name, member)` with each name in lower case. The first `required` of `known`
  /// must be there, and no name that is not among them.
  template <class Visit>
  void members(const std::vector<std::string>& known, std::size_t required, Visit visit) const {
    std::uint32_t seen = 0;
    each_member([&](const std::string& key, const Node& member) {
      auto found = std::ranges::find(known, key);
      if (found == known.end()) found = std::ranges::find(known, lower_case(trim(key)));
      if (found == known.end()) refuse(unknown_word("key", key, known).what());
      seen |= 1U << (found - known.begin());
      visit(*found, member);
    });
    for (std::size_t index = 0; index < required; ++index) {
      if ((seen >> index & 1) == 0) refuse(fmt::format("the key '{}' is missing", known[index]));
    }
  }

 private:
  [[nodiscard]] std::string place() const {
    if (parent_ == nullptr) return step_;
    return parent_->place() + (parent_->parent_ == nullptr ? ", at " + step_.substr(1) : step_);
  }
  [[nodiscard]] const Parsed& as(bool is_right, const char* wanted) const {
    if (!is_right)
      refuse(fmt::format("expected {}, and found {}", wanted,
                         value_.is_primitive() ? value_.dump().substr(0, 40) : value_.type_name()));
    return value_;
  }

  const Parsed& value_;
  const Node* parent_;
  std::string step_;
};

Fields read_fields(const Node& node, bool lower_keys) {
  Fields fields;
  node.each_member([&](const std::string& key, const Node& member) {
    if (!member.is_null()) fields[lower_keys ? lower_case(key) : key] = member.scalar();
  });
  return fields;
}

Metrics read_metrics(const Node& node, const MetricUnits& known, const std::string& test) {
  static const std::vector<std::string> keys{"unit", "value", "better", "ci", "mean"};
  static const std::vector<std::string> lower_units{"s", "b/s", "1/s", "1", "s/b"};
  static const std::vector<std::string> units{"s", "B/s", "1/s", "1", "s/B"};
  static const std::vector<std::string> directions{"lower", "higher"};
  Metrics metrics;
  node.each_member([&](const std::string& written, const Node& entry) {
    const std::string name = known.name_for(written, test);
    Metric& metric = metrics[name];
    entry.members(keys, 2, [&](const std::string& key, const Node& member) {
      if (key == "unit") {
        metric.unit = units[member.choice(lower_units)];
        const auto found = known.by_name.find(name);
        const std::string& wanted = found == known.by_name.end() ? metric.unit : found->second;
        // A small b would be bits.
        if (wanted != metric.unit || member.text().find('b') != std::string::npos) {
          member.refuse(fmt::format("'{}' is the wrong unit; results hold {} in {}", member.text(),
                                    written, wanted));
        }
      } else if (key == "value") {
        metric.value = member.number_or_null();
      } else if (key == "mean") {
        metric.mean = member.number_or_null();
      } else if (member.is_null()) {
        return;
      } else if (key == "better") {
        metric.better = static_cast<Better>(member.choice(directions));
      } else {
        std::vector<double> ends;
        member.each_item([&](const Node& end) { ends.push_back(end.number()); });
        if (ends.size() != 2 || ends[0] > ends[1])
          member.refuse("an interval is its low end and its high end");
        metric.ci = {ends[0], ends[1]};
      }
    });
  });
  return metrics;
}

RankMetrics read_rank(const Node& node, const MetricUnits& units, const std::string& test) {
  static const std::vector<std::string> keys{"rank", "metrics"};
  RankMetrics own;
  node.members(keys, 2, [&](const std::string& key, const Node& member) {
    if (key == "rank") own.rank = static_cast<int>(member.count());
    if (key == "metrics") own.metrics = read_metrics(member, units, test);
  });
  return own;
}

std::vector<double> read_samples(const Node& node, SampleLists& lists) {
  std::vector<double> samples;
  if (node.is_object() && !lists.empty()) {
    node.members({"extracted"}, 1, [&](const std::string&, const Node& index) {
      samples.swap(lists[index.count(lists.size() - 1)]);
    });
  } else {
    node.each_item([&](const Node& item) { samples.push_back(item.number()); });
  }
  return samples;
}

Row read_row(const Node& node, SampleLists& lists, const MetricUnits& units) {
  static const std::vector<std::string> keys{
      "test",     "op",     "backend",  "mode",     "bytes",   "ranks",   "status",  "params",
      "resolved", "reason", "verified", "warnings", "metrics", "samples", "per_rank"};
  static const std::vector<std::string> modes{"blocking", "nonblocking"};
  static const std::vector<std::string> statuses{"ok", "skipped", "failed"};
  Row row;
  // First, since the names of the metrics depend on it.
  node.members(keys, 7, [&](std::string_view key, const Node& member) {
    if (key == "test") row.key.test = member.name();
  });
  const std::string& test = row.key.test;
  node.members(keys, 7, [&](std::string_view key, const Node& member) {
    if (key == "op") row.key.op = member.name();
    if (key == "backend") row.key.backend = member.name();
    if (key == "mode") row.key.mode = static_cast<Mode>(member.choice(modes));
    if (key == "ranks") row.key.ranks = static_cast<int>(member.count());
    if (key == "status") row.status = static_cast<Status>(member.choice(statuses));
    if (member.is_null()) return;
    if (key == "bytes") row.key.bytes = member.count(INT64_MAX);
    if (key == "params") row.key.params = read_fields(member, true);
    if (key == "resolved") row.resolved = read_fields(member, true);
    if (key == "reason") row.reason = member.text();
    if (key == "verified") row.verified = member.flag();
    if (key == "metrics") row.metrics = read_metrics(member, units, test);
    if (key == "warnings")
      member.each_item([&](const Node& item) { row.warnings.push_back(item.text()); });
    if (key == "samples") row.samples = read_samples(member, lists);
    if (key == "per_rank")
      member.each_item(
          [&](const Node& item) { row.per_rank.push_back(read_rank(item, units, test)); });
  });
  return row;
}

Context read_context(const Node& node) {
  Context context;
  node.each_member([&](const std::string& written, const Node& member) {
    const std::string key = lower_case(written);
    if (member.is_null()) return;
    if (key == "libraries") {
      context.libraries = read_fields(member, true);
    } else if (key == "environment") {
      context.environment = read_fields(member, false);
    } else if (key == "backends") {
      member.each_member([&](const std::string& name, const Node& own) {
        context.backends[lower_case(name)] = read_fields(own, true);
      });
    } else if (key == "clock") {
      member.members({"resolution", "cost"}, 2, [&](const std::string& name, const Node& time) {
        (name == "cost" ? context.clock.cost : context.clock.resolution) = time.number();
      });
    } else if (key == "ranks") {
      member.each_item([&](const Node& item) {
        Place& place = context.ranks.emplace_back();
        item.members({"host", "cpus", "rank"}, 1, [&](const std::string& name, const Node& own) {
          if (name == "host") place.host = own.text();
          if (name == "cpus")
            own.each_item(
                [&](const Node& cpu) { place.cpus.push_back(static_cast<int>(cpu.count())); });
        });
      });
    } else {
      context.run[key] = member.scalar();
    }
  });
  return context;
}

/// Reads a list of plain numbers and commas from the start of `text`, through its "]". Gives its
/// length, or 0 for anything else.
std::size_t read_numbers(std::string_view text, std::vector<double>& numbers) {
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != end && *at >= '0' && *at <= '9';) {
    const auto [next, error] = std::from_chars(at, end, numbers.emplace_back());
    if (error != std::errc() || next == end || (*next != ',' && *next != ']')) break;
    at = next + 1;
    if (*next == ']') return static_cast<std::size_t>(at - text.data());
  }
  return 0;
}

/// Checks the nesting, and takes out the rows' samples where they stand as wirelap writes them:
/// they are most of a file, and the JSON parser is slow at numbers. Each list leaves its index.
std::string extract_samples(std::string_view text, const std::string& name, SampleLists& lists) {
  constexpr std::string_view key = "\"samples\":[";
  constexpr int depth_of_rows = 3;
  std::string rest;
  std::size_t copied = 0;
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' && !quoted && depth == depth_of_rows && text.substr(at).starts_with(key)) {
      const std::size_t length = read_numbers(text.substr(at + key.size()), lists.emplace_back());
      if (length > 0) {
        rest.append(text.substr(copied, at - copied))
            .append(fmt::format(R"("samples":{{"extracted":{}}})", lists.size() - 1));
        copied = at + key.size() + length;
        at = copied - 1;
        continue;
      }
    }
    if (c == '"') quoted = !quoted;
    if (quoted) {
      at += c == '\\' ? 1 : 0;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if ((c == '[' || c == '{') && ++depth > deepest_nesting) {
      throw UsageError(
          fmt::format("{}, line {}: nested more than {} deep, which no results file is", name,
                      1 + std::ranges::count(text.substr(0, at), '\n'), deepest_nesting));
    }
  }
  return rest.append(text.substr(copied));
}

}  // namespace

std::string read_file(const fs::path& file, std::uintmax_t most_bytes) {
  std::ifstream stream(file, std::ios::binary);
  std::string text;
  std::error_code unknown;
  const std::uintmax_t stated = fs::file_size(file, unknown);
  if (!unknown && stated <= most_bytes) text.reserve(stated);
  std::string chunk(std::size_t{1} << 16, '\0');
  while (stream && (unknown ? text.size() : stated) <= most_bytes) {
    text.append(chunk, 0,
                static_cast<std::size_t>(stream.read(chunk.data(), std::ssize(chunk)).gcount()));
  }
  if (stream)
    throw UsageError(fmt::format("{}: over the limit of {} MiB for such a file", file.string(),
                                 most_bytes >> 20));
  if (!stream.eof())
    throw UsageError(fmt::format("cannot read '{}': {}", file.string(), std::strerror(errno)));
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw UsageError(file.string() + ": the file is UTF-16; save it as UTF-8");
  }
  return text;
}

Results parse_results(const std::string& text, const std::string& name, const MetricUnits& units) {
  SampleLists lists;
  Parsed parsed;
  try {
    parsed = Parsed::parse(extract_samples(text, name, lists));
  } catch (const Parsed::exception& error) {
    const std::string_view what = error.what();
    throw UsageError(
        fmt::format("{}: not whole, valid JSON: {}", name, what.substr(what.find("] ") + 2, 200)));
  }
  const Node root(parsed, nullptr, name);
  // These two first, since a newer file may differ in everything else.
  root.each_member([&](const std::string& key, const Node& member) {
    if (lower_case(key) == "format" && member.name() != results_format) {
      if (member.name() == comparison_format || member.name() == acceptance_format)
        throw HoldsVerdicts(name + ": this is no wirelap results file, but holds verdicts");
      member.refuse("this is no wirelap results file");
    }
    if (lower_case(key) == "version" && member.count() != results_version) {
      member.refuse(
          fmt::format("format version {}, where this wirelap reads version {}; use a newer wirelap",
                      member.count(), results_version));
    }
  });
  Results results;
  root.members({"format", "version", "results", "complete", "context"}, 4,
               [&](const std::string& key, const Node& member) {
                 if (key == "complete") results.complete = member.flag();
                 if (key == "context") results.context = read_context(member);
                 if (key == "results")
                   member.each_item([&](const Node& item) {
                     results.rows.push_back(read_row(item, lists, units));
                   });
               });
  results.name = text_of(results.context.run, "label");
  if (results.name.empty()) results.name = fs::path(name).stem().string();
  return results;
}

}  // namespace wirelap
