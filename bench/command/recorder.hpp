#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <wirelap/results/results.hpp>

#include "command/arguments.hpp"

namespace wirelap::cli {

/// Throws `UsageError` unless each file is of a known format and can be written.
void check_outputs(const Words& files);

/// Whether `file` is the JSON that a run saves before it has finished.
bool is_unfinished(const std::filesystem::path& file);

/// Says where the earlier results of these files are kept, for a run that ends unfinished.
void tell_of_kept_files(const Words& files);

/// A campaign puts an empty file with the first ending beside a launch's results. The launch gives
/// it the second ending as soon as it sees wrong data, since renaming works on a full disk too.
inline constexpr const char* right_data_ending = ".data-right";
inline constexpr const char* wrong_data_ending = ".data-wrong";

/// Keeps a copy of rank 0's results so far, and the output files up to date with it, for a run that
/// is cut short. An earlier run's file is kept beside each until this run is complete. Any thread
/// may call it.
class Recorder {
 public:
  /// `show` prints the results for a person.
  Recorder(const Registry& registry, Words files, std::function<void(const Results&)> show);

  void set_context(const Context& context);
  /// A row takes the place of an earlier one of the same case.
  void add(std::span<const Row> rows);
  /// Saves the files, unless that was done within the last second or is taking over 5% of the run.
  /// If `make` is given, its results take the place of the rows that were added.
  void save_now_and_then(const std::function<Results()>& make = {});
  /// Touches the files if they have not been saved for some seconds, so that a campaign can tell a
  /// long case from a hang.
  void show_life();

  /// Saves the files and shows the results, on the first call only. Without `whole` it takes the
  /// results so far. Returns false if a file could not be written.
  bool finish(const Results* whole = nullptr);

 private:
  /// Saves `so_far_`, and returns the errors.
  Words save();

  const Registry& registry_;
  Words files_;
  std::set<std::string> replaced_;  ///< The files that hold this run's results.
  std::function<void(const Results&)> show_;
  std::mutex mutex_;
  Results so_far_;
  std::map<std::string, std::size_t> place_of_case_;
  Duration next_save_{};
  Duration last_touch_ = monotonic_now();
  bool finished_ = false;
};

}  // namespace wirelap::cli
