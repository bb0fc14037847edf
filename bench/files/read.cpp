#include "files/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"
#include "files/in_parallel.hpp"
#include "files/json.hpp"
#include "files/json_node.hpp"
#include "files/outline.hpp"
#include "files/read_benchmarks.hpp"
#include "job/distances.hpp"

namespace wirelap {
namespace {

namespace fs = std::filesystem;

Fields read_fields(const JsonNode& node, bool lower_keys) {
  Fields fields;
  node.each_member([&](const std::string& key, const JsonNode& member) {
    if (!member.is_null()) fields[lower_keys ? lower_case(key) : key] = member.scalar();
  });
  return fields;
}

Metrics read_metrics(const JsonNode& node, const MetricUnits& known, const std::string& test) {
  static const std::vector<std::string> keys{"unit", "value", "better", "ci", "mean"};
  static const std::vector<std::string> lower_units{"s", "b/s", "1/s", "1", "s/b"};
  static const std::vector<std::string> units{"s", "B/s", "1/s", "1", "s/B"};
  static const std::vector<std::string> directions{"lower", "higher"};
  Metrics metrics;
  node.each_member([&](const std::string& written, const JsonNode& entry) {
    const std::string name = known.name_for(written, test);
    Metric& metric = metrics[name];
    entry.members(keys, 2, [&](std::string_view key, const JsonNode& member) {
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
        member.each_item([&](const JsonNode& end) { ends.push_back(end.number()); });
        if (ends.size() != 2 || ends[0] > ends[1])
          member.refuse("an interval is its low end and its high end");
        metric.ci = {ends[0], ends[1]};
      }
    });
  });
  return metrics;
}

RankMetrics read_rank(const JsonNode& node, const MetricUnits& units, const std::string& test) {
  static const std::vector<std::string> keys{"rank", "metrics"};
  RankMetrics own;
  node.members(keys, 2, [&](std::string_view key, const JsonNode& member) {
    if (key == "rank") own.rank = static_cast<int>(member.count());
    if (key == "metrics") own.metrics = read_metrics(member, units, test);
  });
  return own;
}

Row read_row(const JsonNode& node, const MetricUnits& units) {
  static const std::vector<std::string> keys{
      "test",     "op",     "backend",  "mode",     "bytes",   "ranks",   "status",  "params",
      "resolved", "reason", "verified", "warnings", "metrics", "samples", "per_rank"};
  static const std::vector<std::string> modes{"blocking", "nonblocking"};
  static const std::vector<std::string> statuses{"ok", "skipped", "failed"};
  Row row;
  // First, since the names of the metrics depend on it.
  node.members(keys, 7, [&](std::string_view key, const JsonNode& member) {
    if (key == "test") row.key.test = member.name();
  });
  const std::string& test = row.key.test;
  node.members(keys, 7, [&](std::string_view key, const JsonNode& member) {
    if (key == "op") row.key.op = member.name();
    if (key == "backend") row.key.backend = member.name();
    if (key == "mode") row.key.mode = static_cast<Mode>(member.choice(modes));
    if (key == "status") row.status = static_cast<Status>(member.choice(statuses));
    if (member.is_null()) return;
    if (key == "ranks") row.key.ranks = static_cast<int>(member.count());
    if (key == "bytes") row.key.bytes = member.count(INT64_MAX);
    if (key == "params") row.key.params = read_fields(member, true);
    if (key == "resolved") row.resolved = read_fields(member, true);
    if (key == "reason") row.reason = member.text();
    if (key == "verified") row.verified = member.flag();
    if (key == "metrics") row.metrics = read_metrics(member, units, test);
    if (key == "warnings")
      member.each_item(
          [&](const JsonNode& item) { row.warnings.push_back(stored_warning(item.text())); });
    if (key == "samples")
      member.each_item([&](const JsonNode& item) { row.samples.push_back(item.number()); });
    if (key == "per_rank")
      member.each_item(
          [&](const JsonNode& item) { row.per_rank.push_back(read_rank(item, units, test)); });
  });
  if (row.has_wrong_data()) row.reason.code = ReasonCode::wrong_data;
  return row;
}

Nic read_nic(const JsonNode& node) {
  static const std::vector<std::string> keys{"domain",          "network",       "pci",
                                             "bits_per_second", "numa_distance", "device_distance"};
  Nic nic;
  node.members(keys, 1, [&](std::string_view key, const JsonNode& member) {
    if (member.is_null()) return;
    if (key == "domain") nic.name = member.text();
    if (key == "network") nic.network = member.text();
    if (key == "pci") nic.pci = member.text();
    if (key == "bits_per_second") nic.bits_per_second = member.count(INT64_MAX);
    if (key == "numa_distance") nic.numa_distance = static_cast<int>(member.count());
    if (key != "device_distance") return;
    const std::vector<std::string> names = split(device_distance_names, '|');
    const auto found = std::ranges::find(names, lower_case(member.text()), lower_case);
    if (found == names.end()) member.refuse(unknown_word("distance", member.text(), names).what());
    nic.device_distance = static_cast<DeviceDistance>(found - names.begin());
  });
  return nic;
}

DeviceFacts read_device(const JsonNode& node) {
  static const std::vector<std::string> keys{"index", "name", "pci", "numa_distance"};
  DeviceFacts device;
  if (node.is_null()) return device;
  node.members(keys, 1, [&](std::string_view key, const JsonNode& member) {
    if (member.is_null()) return;
    if (key == "index") device.index = static_cast<int>(member.count());
    if (key == "name") device.name = member.text();
    if (key == "pci") device.pci = member.text();
    if (key == "numa_distance") device.numa_distance = static_cast<int>(member.count());
  });
  return device;
}

/// Adds one item of `ranks`.
void read_place(const JsonNode& node, Context& context) {
  static const std::vector<std::string> keys{"host", "cpus", "rank", "nics", "devices"};
  Place& place = context.ranks.emplace_back();
  node.members(keys, 1, [&](std::string_view key, const JsonNode& member) {
    if (key == "host") place.host = member.text();
    if (key == "cpus")
      member.each_item(
          [&](const JsonNode& cpu) { place.cpus.push_back(static_cast<int>(cpu.count())); });
    const auto read_each = [&](auto& by_name, auto read) {
      member.each_member([&](const std::string& name, const JsonNode& own) {
        auto& by_rank = by_name[lower_case(name)];
        by_rank.resize(context.ranks.size());
        by_rank.back() = read(own);
      });
    };
    if (key == "nics") read_each(context.nics, read_nic);
    if (key == "devices") read_each(context.devices, read_device);
  });
}

Context read_context(const JsonNode& node) {
  Context context;
  node.each_member([&](const std::string& written, const JsonNode& member) {
    const std::string key = lower_case(written);
    if (member.is_null()) return;
    if (key == "libraries") {
      context.libraries = read_fields(member, true);
    } else if (key == "environment") {
      context.environment = read_fields(member, false);
    } else if (key == "backends") {
      member.each_member([&](const std::string& name, const JsonNode& own) {
        context.backends[lower_case(name)] = read_fields(own, true);
      });
    } else if (key == "clock") {
      member.members({"resolution", "cost"}, 2, [&](std::string_view name, const JsonNode& time) {
        (name == "cost" ? context.clock.cost : context.clock.resolution) = time.number();
      });
    } else if (key == "ranks") {
      member.each_item([&](const JsonNode& item) { read_place(item, context); });
    } else {
      context.run[key] = member.scalar();
    }
  });
  return context;
}

/// `list` is the outline's.
std::vector<Row> read_rows(const JsonNode& list, const Outline& outline, const MetricUnits& units) {
  const std::vector<const RowText*> texts = rows_in(list, outline);
  std::vector<Row> rows(texts.size());
  in_parallel(rows.size(), rows.size(), [&](std::size_t index) {
    std::vector<double> samples;
    thread_local std::vector<JsonToken> tokens;
    parse_json(take_samples(*texts[index], samples), tokens);
    rows[index] = read_row(JsonNode(tokens.front(), list, index), units);
    if (!samples.empty()) rows[index].samples = std::move(samples);
  });
  return rows;
}

Results read_own_format(const JsonNode& root, const Outline& outline, const MetricUnits& units) {
  Results results;
  root.members({"format", "version", "results", "complete", "context"}, 4,
               [&](std::string_view key, const JsonNode& member) {
                 if (key == "complete") results.complete = member.flag();
                 if (key == "context") results.context = read_context(member);
                 if (key == "results") results.rows = read_rows(member, outline, units);
               });
  return results;
}

Results read_results(const Outline& outline, const std::string& name, const MetricUnits& units) {
  std::vector<JsonToken> tokens;
  parse_json(outline.rest, tokens);
  const JsonNode root(tokens.front(), name);
  bool holds_benchmarks = false;
  // These first, since a newer file may differ in everything else.
  root.each_member([&](const std::string& key, const JsonNode& member) {
    holds_benchmarks = holds_benchmarks || key == "benchmarks";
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
  Results results = holds_benchmarks ? read_benchmarks(root, outline, name, units)
                                     : read_own_format(root, outline, units);
  results.name = facts::run::label.text(results.context.run);
  if (results.name.empty()) results.name = fs::path(name).stem().string();
  return results;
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
  try {
    try {
      return read_results(outline_of(text, name), name, units);
    } catch (const BadJson&) {
      // Only the whole text can tell the line of the fault.
      std::vector<JsonToken> tokens;
      parse_json(text, tokens);
      throw;
    }
  } catch (const BadJson& error) {
    const bool holds_benchmarks = text.find("\"benchmarks\": [") != std::string::npos;
    throw UsageError(fmt::format(
        "{}: not whole, valid JSON: {}{}", name, error.what(),
        holds_benchmarks
            ? "; a run that is cut short leaves --benchmark_out so, and -o keeps its rows"
            : ""));
  }
}

}  // namespace wirelap
