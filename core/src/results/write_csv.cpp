#include <fmt/format.h>

#include <set>

#include "present/formats.hpp"
#include "text/words.hpp"

namespace wirelap {
namespace {

/// Quoted where CSV needs it, and with an apostrophe where a spreadsheet would see a formula.
std::string text_cell(std::string text) {
  if (text.find_first_of("=+-@\t\r") == text.find_first_not_of(' ') && !trim(text).empty()) {
    text.insert(0, "'");
  }
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + "\"";
}

template <class T>
std::string cell(const std::optional<T>& value) {
  return value ? fmt::format("{}", *value) : "";
}

std::string line_for(const Row& row, const std::string& label,
                     const std::vector<std::string>& metrics) {
  const CaseKey& key = row.key;
  std::string text =
      fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}", label, text_cell(key.test),
                  text_cell(key.op), text_cell(key.backend), name_of(key.mode), cell(key.bytes),
                  key.ranks, text_cell(to_text(key.params)), name_of(row.status),
                  text_cell(row.reason), cell(row.verified), row.samples.size());
  for (const std::string& name : metrics) {
    const Metric* m = row.metric(name);
    text += m == nullptr ? ",,,,"
                         : fmt::format(",{},{},{}", cell(m->value),
                                       m->ci ? fmt::format("{},{}", m->ci->low, m->ci->high) : ",",
                                       cell(m->mean));
  }
  return text + fmt::format(",{},{}\n", text_cell(to_text(row.resolved)),
                            text_cell(join(row.warnings, " | ")));
}

}  // namespace

std::string write_csv(std::span<const Results> runs) {
  std::set<std::string> others;
  for (const Results& run : runs) {
    for (const Row& row : run.rows) {
      for (const auto& [name, metric] : row.metrics) others.insert(name);
    }
  }
  others.erase("time");
  std::vector<std::string> metrics{"time"};
  metrics.insert(metrics.end(), others.begin(), others.end());

  std::string text = "label,test,op,backend,mode,bytes,ranks,params,status,reason,verified,samples";
  for (const std::string& name : metrics) {
    for (const char* part : {"", "_low", "_high", "_mean"}) text += "," + text_cell(name + part);
  }
  text += ",resolved,warnings\n";
  for (const Results& run : runs) {
    const std::string label =
        text_cell(runs.size() > 1 ? run.name : text_of(run.context.run, "label"));
    for (const Row& row : run.rows) text += line_for(row, label, metrics);
  }
  return text;
}

}  // namespace wirelap
