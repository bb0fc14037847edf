#include "files/logs/reader.hpp"

#include <algorithm>
#include <wirelap/results/facts.hpp>

#include "base/words.hpp"

namespace wirelap::cli::logs {

Run RunReader::finish(std::size_t /*last_line*/) {
  start_table({});
  return std::move(run_);
}

void RunReader::start_table(std::vector<Column> columns) {
  if (table_) std::ranges::copy(table_->damaged_lines(), std::back_inserter(run_.damaged_lines));
  table_.reset();
  if (!columns.empty()) table_.emplace(std::move(columns));
}

Row& RunReader::add_row(CaseKey key, const std::string& name, const std::string& method) {
  if (key.backend != "mpi") axes::wait.clear(key);  // Only MPI has a choice of how to wait.
  Row& row = run_.rows.emplace_back(Row{.key = std::move(key)});
  facts::source.set(row.resolved, run_.program + " " + name);
  facts::source_method.set(row.resolved, method);
  if (row.key.bytes) row.verified = false;
  if (row.key.ranks == 0)
    row.warnings.emplace_back("the log does not tell how many ranks ran; give --ranks N");
  return row;
}

void set_time(Row& row, const std::string& metric, std::optional<double> microseconds) {
  if (!microseconds || *microseconds <= 0) return;
  const double time = *microseconds / 1e6;
  row.metrics[metric] = {.unit = "s", .better = Better::lower, .value = time, .mean = time};
}

void set_speed(Row& row, const std::string& metric, const char* unit, double value) {
  if (value > 0)
    row.metrics[metric] = {.unit = unit, .better = Better::higher, .value = value, .mean = value};
}

void set_wrong_data(Row& row) {
  row.status = Status::failed;
  row.verified = false;
  row.reason = {"the log reports wrong data", ReasonCode::wrong_data};
  row.metrics.clear();
}

std::string backend_in(const Line& title) {
  const std::string rest = title.after("(wirelap on ").value_or("mpi");
  const std::string name = lower_case(rest.substr(0, rest.find_first_of(",) ")));
  return name.empty() ? "unknown" : name;
}

}  // namespace wirelap::cli::logs
