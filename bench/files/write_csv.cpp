#include <fmt/format.h>

#include <set>
#include <wirelap/results/facts.hpp>

#include "base/escape.hpp"
#include "base/words.hpp"
#include "files/write.hpp"

namespace wirelap {
namespace {

std::string cells_of_row(const Row& row, const std::vector<std::string>& metrics) {
  std::string text = fmt::format("{},{},{},{},{}", csv_cells(row.key), name_of(row.status),
                                 csv_text(row.reason), csv_cell(row.verified), row.samples.size());
  for (const std::string& name : metrics) {
    const Metric* m = row.metric(name);
    text += m == nullptr
                ? ",,,,"
                : fmt::format(",{},{},{}", csv_cell(m->value), csv_cells(m->ci), csv_cell(m->mean));
  }
  return text + fmt::format(",{},{}", csv_text(to_text(row.resolved)),
                            csv_text(join(texts_of(row.warnings), " | ")));
}

std::string cells_of_run(const Context& context) {
  const bool has_hosts = !context.ranks.empty();
  return fmt::format(
      "{},{},{},{},{},{}", csv_text(facts::run::date.text(context.run)),
      has_hosts ? csv_text(context.ranks.front().host) : "",
      has_hosts ? std::to_string(context.hosts()) : "", csv_text(facts::run::job.text(context.run)),
      csv_text(facts::run::variant.text(context.run)), csv_text(text_of(context.libraries, "mpi")));
}

}  // namespace

std::string csv_cells(const CaseKey& key) {
  return fmt::format("{},{},{},{},{},{},{}", csv_text(key.test), csv_text(key.op),
                     csv_text(key.backend), name_of(key.mode), csv_cell(key.bytes),
                     key.ranks > 0 ? std::to_string(key.ranks) : "", csv_text(to_text(key.params)));
}

std::string csv_cells(const std::optional<Interval>& interval) {
  return interval ? fmt::format("{},{}", interval->low, interval->high) : ",";
}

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

  std::string text = fmt::format("label,{},status,reason,verified,samples", csv_headings_of_key);
  for (const std::string& name : metrics) {
    for (const char* part : {"", "_low", "_high", "_mean"}) text += "," + csv_text(name + part);
  }
  text += ",resolved,warnings,date,host,hosts,job,variant,mpi,library\n";
  for (const Results& run : runs) {
    const std::string label =
        csv_text(runs.size() > 1 ? run.name : facts::run::label.text(run.context.run));
    const std::string of_run = cells_of_run(run.context);
    for (const Row& row : run.rows) {
      text += fmt::format("{},{},{},{}\n", label, cells_of_row(row, metrics), of_run,
                          csv_text(text_of(run.context.libraries, family_of(row.key.backend))));
    }
  }
  return text;
}

}  // namespace wirelap
