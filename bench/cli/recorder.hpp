#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "results/results.hpp"

namespace wirelap::cli {

/// Throws `UsageError` unless each file is of a known format and can be written.
void check_outputs(const Words& files);
/// `results` in the format that `file`'s name tells.
std::string render(const std::string& file, const Results& results, const Registry& registry);

/// Keeps rank 0's results, and the output files up to date with them. Any thread may call it.
class Recorder {
 public:
  /// `show` prints the results for a person.
  Recorder(const Registry& registry, Context context, Words files,
           std::function<void(const Results&)> show);

  void add(std::vector<Row> rows);
  void describe(const std::map<std::string, Fields>& backends);
  /// Saves the files, unless that was done within the last second or is taking too much of the run.
  void save_now_and_then();

  /// Lets each test add what follows from all its rows.
  void conclude();

  /// Saves the files and shows the results, once. False if a file could not be written.
  bool finish(bool complete);

  /// Only from the thread that adds.
  [[nodiscard]] const std::vector<Row>& rows() const { return results_.rows; }

 private:
  Words save();

  const Registry& registry_;
  Words files_;
  std::function<void(const Results&)> show_;
  std::mutex mutex_;
  Results results_;
  Duration next_save_{};
  bool finished_ = false;
};

}  // namespace wirelap::cli
