#include "files/prometheus.hpp"

#include <fmt/format.h>

#include <wirelap/results/facts.hpp>

#include "base/escape.hpp"
#include "files/launches.hpp"
#include "files/write.hpp"

namespace wirelap {
namespace {

std::string label_of(const std::string& name, const std::string& value) {
  std::string text = name + "=\"";
  for (const char c : as_utf8(value)) {
    if (c == '\\' || c == '"' || c == '\n') text += '\\';
    text += c == '\n' ? 'n' : c;
  }
  return text + "\"";
}

void add_run(const Results& run, const Gauges::Labels& labels, Gauges& gauges) {
  const Context& context = run.context;
  gauges.add("run_complete", "1 if the run finished, and its evidence has no damage", labels,
             run.complete && kept_damage(context).empty() ? 1 : 0);
  if (const std::optional<std::time_t> start = start_time_of(context))
    gauges.add("run_timestamp_seconds", "When the run began", labels, static_cast<double>(*start));
  Gauges::Labels about = labels;
  about.insert(about.end(), {{"label", facts::run::label.text(context.run)},
                             {"host", context.ranks.empty() ? "" : context.ranks.front().host},
                             {"kernel", facts::run::kernel_release.text(context.run)},
                             {"mpi", text_of(context.libraries, "mpi")},
                             {"version", facts::run::version.text(context.run)}});
  gauges.add("run_info", "What the run was made with", about, 1);
}

void add_row(const Row& row, Gauges::Labels labels, Gauges& gauges) {
  const CaseKey& key = row.key;
  labels.insert(labels.end(), {{"test", key.test},
                               {"op", key.op},
                               {"backend", key.backend},
                               {"mode", std::string(name_of(key.mode))},
                               {"bytes", key.bytes ? std::to_string(*key.bytes) : ""},
                               {"ranks", key.ranks > 0 ? std::to_string(key.ranks) : ""},
                               {"params", to_text(key.params)}});
  if (row.status != Status::skipped)
    gauges.add("case_ok", "1 if the case was measured, and 0 if it failed", labels,
               row.status == Status::ok ? 1 : 0);
  if (row.status != Status::ok) return;
  labels.emplace_back("metric", "");
  for (const auto& [name, metric] : row.metrics) {
    labels.back().second = name;
    if (metric.value)
      gauges.add("case" + Gauges::ending_for(metric.unit), "A figure of a case", labels,
                 *metric.value);
  }
}

}  // namespace

std::string Gauges::ending_for(const std::string& unit) {
  static const std::map<std::string, std::string> endings{{"s", "_seconds"},
                                                          {"B/s", "_bytes_per_second"},
                                                          {"1/s", "_per_second"},
                                                          {"s/B", "_seconds_per_byte"}};
  return endings.contains(unit) ? endings.at(unit) : "_ratio";
}

void Gauges::add(const std::string& name, const char* help, const Labels& labels, double value) {
  std::string series = fmt::format("wirelap_{}{{{}", name, label_of("file", file_));
  for (const auto& [label, text] : labels) {
    if (!text.empty()) series += "," + label_of(label, text);
  }
  if (const int uses = ++uses_by_series_[series]; uses > 1)
    series += "," + label_of("repeat", std::to_string(uses));
  std::string& lines = lines_by_name_[name];
  if (lines.empty())
    lines = fmt::format("# HELP wirelap_{0} {1}.\n# TYPE wirelap_{0} gauge\n", name, help);
  lines += fmt::format("{}}} {}\n", series, value);
}

std::string Gauges::text() const {
  std::string all;
  for (const auto& [name, lines] : lines_by_name_) all += lines;
  return all;
}

std::string write_prometheus(std::span<const Results> runs, const std::filesystem::path& file) {
  Gauges gauges(file);
  for (const Results& run : runs) {
    // A lone run's name or label often holds its date, which would start new series each night.
    const Gauges::Labels labels{{"run", runs.size() > 1 ? run.name : ""}};
    add_run(run, labels, gauges);
    for (const Row& row : run.rows) add_row(row, labels, gauges);
  }
  return gauges.text();
}

}  // namespace wirelap
