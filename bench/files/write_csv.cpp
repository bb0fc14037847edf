#include <fmt/format.h>

#include <set>
#include <wirelap/results/facts.hpp>

#include "base/escape.hpp"
#include "base/words.hpp"
#include "files/write.hpp"

namespace wirelap {
namespace {

template <class T>
std::string cell(const std::optional<T>& value) {
  return value ? fmt::format("{}", *value) : "";
}

std::string line_for(const Row& row, const std::string& label,
                     const std::vector<std::string>& metrics) {
  const CaseKey& key = row.key;
  std::string text = fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}", label, csv_text(key.test),
                                 csv_text(key.op), csv_text(key.backend), name_of(key.mode),
                                 cell(key.bytes), key.ranks > 0 ? std::to_string(key.ranks) : "",
                                 csv_text(to_text(key.params)), name_of(row.status),
                                 csv_text(row.reason), cell(row.verified), row.samples.size());
  for (const std::string& name : metrics) {
    const Metric* m = row.metric(name);
    text += m == nullptr ? ",,,,"
                         : fmt::format(",{},{},{}", cell(m->value),
                                       m->ci ? fmt::format("{},{}", m->ci->low, m->ci->high) : ",",
                                       cell(m->mean));
  }
  return text + fmt::format(",{},{}\n", csv_text(to_text(row.resolved)),
                            csv_text(join(texts_of(row.warnings), " | ")));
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
    for (const char* part : {"", "_low", "_high", "_mean"}) text += "," + csv_text(name + part);
  }
  text += ",resolved,warnings\n";
  for (const Results& run : runs) {
    const std::string label =
        csv_text(runs.size() > 1 ? run.name : facts::run::label.text(run.context.run));
    for (const Row& row : run.rows) text += line_for(row, label, metrics);
  }
  return text;
}

}  // namespace wirelap
