#include "files/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <utility>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"
#include "files/in_parallel.hpp"
#include "files/json.hpp"
#include "files/json_input.hpp"
#include "files/read_benchmarks.hpp"
#include "job/distances.hpp"

namespace wirelap {
namespace {

namespace fs = std::filesystem;

Fields read_fields(const JsonValue& node, bool lower_keys) {
  Fields fields;
  node.each_member([&](std::string_view key, const JsonValue& member) {
    if (!member.is_null())
      fields[lower_keys ? lower_case(key) : std::string(key)] = member.scalar();
  });
  return fields;
}

Metrics read_metrics(const JsonValue& node, const MetricUnits& known, const std::string& test) {
  static const std::vector<std::string> keys{"unit", "value", "better", "ci", "mean"};
  static const std::vector<std::string> lower_units{"s", "b/s", "1/s", "1", "s/b"};
  static const std::vector<std::string> units{"s", "B/s", "1/s", "1", "s/B"};
  static const std::vector<std::string> directions{"lower", "higher"};
  Metrics metrics;
  node.each_member([&](std::string_view written, const JsonValue& entry) {
    const std::string name = known.name_for(std::string(written), test);
    Metric& metric = metrics[name];
    entry.members(keys, 2, [&](std::string_view key, const JsonValue& member) {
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
        member.each_item([&](const JsonValue& end) { ends.push_back(end.number()); });
        if (ends.size() != 2 || ends[0] > ends[1])
          member.refuse("an interval is its low end and its high end");
        metric.ci = {ends[0], ends[1]};
      }
    });
  });
  return metrics;
}

RankMetrics read_rank(const JsonValue& node, const MetricUnits& units, const std::string& test) {
  static const std::vector<std::string> keys{"rank", "metrics"};
  RankMetrics own;
  node.members(keys, 2, [&](std::string_view key, const JsonValue& member) {
    if (key == "rank") own.rank = static_cast<int>(member.count());
    if (key == "metrics") own.metrics = read_metrics(member, units, test);
  });
  return own;
}

Row read_row(const JsonValue& node, const MetricUnits& units) {
  static const std::vector<std::string> keys{
      "test",     "op",     "backend",  "mode",     "bytes",   "ranks",   "status",  "params",
      "resolved", "reason", "verified", "warnings", "metrics", "samples", "per_rank"};
  static const std::vector<std::string> modes{"blocking", "nonblocking"};
  static const std::vector<std::string> statuses{"ok", "skipped", "failed"};
  Row row;
  // The test is read first, since the names of the metrics depend on it.
  node.members(keys, 7, [&](std::string_view key, const JsonValue& member) {
    if (key == "test") row.key.test = member.name();
  });
  const std::string& test = row.key.test;
  node.members(keys, 7, [&](std::string_view key, const JsonValue& member) {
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
          [&](const JsonValue& item) { row.warnings.push_back(stored_warning(item.text())); });
    if (key == "samples") {
      row.samples.reserve(member.size());
      member.each_item([&](const JsonValue& item) { row.samples.push_back(item.number()); });
    }
    if (key == "per_rank")
      member.each_item(
          [&](const JsonValue& item) { row.per_rank.push_back(read_rank(item, units, test)); });
  });
  // A fixture's row has said so only in its reason.
  if (row.status == Status::failed &&
      lower_case(row.reason).find("wrong data") != std::string::npos)
    row.verified = false;
  if (row.has_wrong_data()) row.reason.code = ReasonCode::wrong_data;
  return row;
}

Nic read_nic(const JsonValue& node) {
  static const std::vector<std::string> keys{"domain",          "network",       "pci",
                                             "bits_per_second", "numa_distance", "device_distance"};
  Nic nic;
  node.members(keys, 1, [&](std::string_view key, const JsonValue& member) {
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

DeviceInfo read_device(const JsonValue& node) {
  static const std::vector<std::string> keys{"index", "name", "pci", "numa_distance"};
  DeviceInfo device;
  if (node.is_null()) return device;
  node.members(keys, 1, [&](std::string_view key, const JsonValue& member) {
    if (member.is_null()) return;
    if (key == "index") device.index = static_cast<int>(member.count());
    if (key == "name") device.name = member.text();
    if (key == "pci") device.pci = member.text();
    if (key == "numa_distance") device.numa_distance = static_cast<int>(member.count());
  });
  return device;
}

/// Adds one item of `ranks`.
void read_place(const JsonValue& node, Context& context) {
  static const std::vector<std::string> keys{"host", "cpus", "rank", "nics", "devices"};
  Place& place = context.ranks.emplace_back();
  node.members(keys, 1, [&](std::string_view key, const JsonValue& member) {
    if (key == "host") place.host = member.text();
    if (key == "cpus")
      member.each_item(
          [&](const JsonValue& cpu) { place.cpus.push_back(static_cast<int>(cpu.count())); });
    const auto read_each = [&](auto& by_name, auto read) {
      member.each_member([&](std::string_view name, const JsonValue& own) {
        auto& by_rank = by_name[lower_case(name)];
        by_rank.resize(context.ranks.size());
        by_rank.back() = read(own);
      });
    };
    if (key == "nics") read_each(context.nics, read_nic);
    if (key == "devices") read_each(context.devices, read_device);
  });
}

CountersByHost read_risen_counters(const JsonValue& node) {
  CountersByHost all;
  node.each_member([&](std::string_view host, const JsonValue& nics) {
    nics.each_member([&](std::string_view nic, const JsonValue& counters) {
      counters.each_member([&](std::string_view name, const JsonValue& rise) {
        if (const auto count = static_cast<std::int64_t>(rise.count(INT64_MAX)); count > 0)
          all[std::string(host)][std::string(nic)][std::string(name)] = count;
      });
    });
  });
  return all;
}

Context read_context(const JsonValue& node) {
  Context context;
  node.each_member([&](std::string_view written, const JsonValue& member) {
    const std::string key = lower_case(written);
    if (member.is_null()) return;
    if (key == "libraries") {
      context.libraries = read_fields(member, true);
    } else if (key == "environment") {
      context.environment = read_fields(member, false);
    } else if (key == "backends") {
      member.each_member([&](std::string_view name, const JsonValue& own) {
        context.backends[lower_case(name)] = read_fields(own, true);
      });
    } else if (key == "clock") {
      member.members({"resolution", "cost"}, 2, [&](std::string_view name, const JsonValue& time) {
        (name == "cost" ? context.clock.cost : context.clock.resolution) = time.number();
      });
    } else if (key == "counters") {
      context.counters = read_risen_counters(member);
    } else if (key == "ranks") {
      member.each_item([&](const JsonValue& item) { read_place(item, context); });
    } else {
      context.run[key] = member.scalar();
    }
  });
  return context;
}

std::vector<Row> read_rows(const JsonValue& list, const MetricUnits& units) {
  std::vector<JsonValue> items;
  list.each_item([&](const JsonValue& item) { items.push_back(item); });
  std::vector<Row> rows(items.size());
  in_parallel(rows.size(), rows.size(),
              [&](std::size_t index) { rows[index] = read_row(items[index], units); });
  return rows;
}

Results read_own_format(const JsonValue& root, const MetricUnits& units) {
  Results results;
  root.members({"format", "version", "results", "complete", "context"}, 4,
               [&](std::string_view key, const JsonValue& member) {
                 if (key == "complete") results.complete = member.flag();
                 if (key == "context") results.context = read_context(member);
                 if (key == "results") results.rows = read_rows(member, units);
               });
  return results;
}

Results read_results(const JsonValue& root, const std::string& name, const MetricUnits& units) {
  bool holds_benchmarks = false;
  // The format and version are checked first, since a newer file may differ in everything else.
  root.each_member([&](std::string_view key, const JsonValue& member) {
    holds_benchmarks = holds_benchmarks || key == "benchmarks";
    if (lower_case(key) == "format" && member.name() != results_format) {
      if (member.name() == comparison_format || member.name() == acceptance_format ||
          member.name() == trend_format)
        throw HoldsVerdicts(name + ": this is no wirelap results file, but holds verdicts");
      member.refuse("this is no wirelap results file");
    }
    if (lower_case(key) == "version" && member.count() != results_version) {
      member.refuse(
          fmt::format("format version {}, where this wirelap reads version {}; use a newer wirelap",
                      member.count(), results_version));
    }
  });
  return holds_benchmarks ? read_benchmarks(root, name, units) : read_own_format(root, units);
}

}  // namespace

std::string read_file(const fs::path& file, std::uintmax_t most_bytes) {
  std::ifstream stream(file, std::ios::binary);
  std::string text;
  std::error_code unknown;
  const std::uintmax_t stated = fs::file_size(file, unknown);
  // The padding saves `parse_json` a copy of the text.
  if (!unknown && stated <= most_bytes) text.reserve(stated + simdjson::SIMDJSON_PADDING);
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

std::string name_of_run(const Context& context, const std::string& otherwise) {
  const std::string label = facts::run::label.text(context.run);
  return label.empty() ? otherwise : label;
}

Results parse_results(std::string text, const std::string& name, const MetricUnits& units) {
  // On a large file, `memmem` is many times faster than `std::string::find`.
  constexpr std::string_view list = "\"benchmarks\": [";
  const bool is_of_benchmarks =
      ::memmem(text.data(), text.size(), list.data(), list.size()) != nullptr;
  // The text is freed here, so that it does not take memory beside the rows.
  const simdjson::dom::document document = is_of_benchmarks
                                               ? parse_benchmarks_json(std::move(text), name)
                                               : parse_json(std::exchange(text, {}), name);
  Results results = read_results(JsonValue(document, name), name, units);
  results.name = name_of_run(results.context, fs::path(name).stem());
  return results;
}

}  // namespace wirelap
