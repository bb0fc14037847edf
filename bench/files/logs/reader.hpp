#pragma once

// What the readers of the three formats share.

#include <memory>
#include <wirelap/plan/registry.hpp>
#include <wirelap/results/results.hpp>

#include "files/logs/table.hpp"

namespace wirelap::cli::logs {

/// What a log has of one run of one benchmark.
struct Run {
  std::string program{};  ///< As in "OSU 5.8".
  std::vector<Row> rows{};
  Context context{};
  std::vector<std::size_t> damaged_lines{};
  std::string fault{};       ///< Why the run gives no rows, where the reader knows.
  std::size_t stops_at = 0;  ///< The line that shows that the run was cut short, or 0.
  bool tells_ranks = true;
};

/// Reads one run, from its first line until the next run's.
class RunReader {
 public:
  RunReader() = default;
  RunReader(const RunReader&) = delete;
  RunReader& operator=(const RunReader&) = delete;
  virtual ~RunReader() = default;

  virtual void read(const Line& line) = 0;
  /// `last_line` is the number of the file's last line, or 0 where another run follows.
  virtual Run finish(std::size_t last_line);

 protected:
  void start_table(std::vector<Column> columns);
  /// Adds a row that has no figures yet. `name` is the benchmark's, and `method` says what sets its
  /// figures apart from wirelap's.
  Row& add_row(CaseKey key, const std::string& name, const std::string& method);

  Run run_;
  std::optional<Table> table_;
};

/// Recognises one program's output. It sees every line, since lines before a run describe that run.
class Format {
 public:
  Format() = default;
  Format(const Format&) = delete;
  Format& operator=(const Format&) = delete;
  virtual ~Format() = default;

  /// Returns a reader for the run that starts at `line`, or null if none does.
  virtual std::unique_ptr<RunReader> run_at(const Line& line) = 0;
};

// `ranks` is 0 where the user gave no --ranks.
std::unique_ptr<Format> osu_format(const Registry& registry, int ranks);
std::unique_ptr<Format> imb_format(int ranks);
std::unique_ptr<Format> nccl_format(const Registry& registry, int ranks);

/// A log's figure is a mean, and has no interval. A figure that was rounded to 0 is left out.
void set_time(Row& row, const std::string& metric, std::optional<double> microseconds);
void set_speed(Row& row, const std::string& metric, const char* unit, double value);
void set_wrong_data(Row& row);

/// The back end that a title names after "(wirelap on", or else MPI.
std::string backend_in(const Line& title);

/// The `Run::fault` of a benchmark that wirelap does not know.
inline constexpr const char* no_such_case = "wirelap has no case like this benchmark's";

}  // namespace wirelap::cli::logs
