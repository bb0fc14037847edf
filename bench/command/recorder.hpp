#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <wirelap/results/results.hpp>

#include "command/arguments.hpp"

namespace wirelap::cli {

/// Throws `UsageError` unless each file is of a known format and can be written.
void check_outputs(const Words& files);

/// Keeps a copy of rank 0's results so far, and the output files up to date with it, for a run that
/// is cut short. Any thread may call it.
class Recorder {
 public:
  /// `show` prints the results for a person.
  Recorder(const Registry& registry, Words files, std::function<void(const Results&)> show);

  void set_context(const Context& context);
  /// A row takes the place of an earlier one of the same case.
  void add(std::span<const Row> rows);
  /// Saves the files, unless that was done within the last second or is taking over 5% of the run.
  /// If `make` is given, its results are saved in place of the rows that were added.
  void save_now_and_then(const std::function<Results()>& make = {});
  /// Touches the files if they have not been saved for some seconds, so that a campaign can tell a
  /// long case from a hang.
  void show_life();

  /// Saves the files and shows the results, on the first call only. Without `whole` it takes the
  /// results so far. Returns false if a file could not be written.
  bool finish(const Results* whole = nullptr);

 private:
  Words save(const Results& results);

  const Registry& registry_;
  Words files_;
  std::function<void(const Results&)> show_;
  std::mutex mutex_;
  Results so_far_;
  std::map<std::string, std::size_t> place_of_case_;
  Duration next_save_{};
  Duration last_touch_ = monotonic_now();
  bool finished_ = false;
};

}  // namespace wirelap::cli
