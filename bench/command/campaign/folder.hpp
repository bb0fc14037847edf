#pragma once

// Where a campaign keeps its launches. Launch N of a setup has these files in DIR/VARIANT/JOB:
//   N.json     Its results. A launch that has them is never made again.
//   N.setup    Its `Conditions`, which are noted before it starts.
//   N.log      The output of every attempt.
//   N.failed   Why attempts left no results.
//   N.partial  The rows that the last such attempt had finished.

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "command/campaign/conditions.hpp"
#include "command/campaign/file.hpp"
#include "launch/supervise.hpp"

namespace wirelap::cli {

/// How long a launch has to end by itself, once it is asked to.
inline constexpr Duration time_for_launch_to_end = std::chrono::seconds(5);

/// A file that is open for appending. Its members throw `Error`.
class AppendedFile {
 public:
  explicit AppendedFile(const std::filesystem::path& file);
  AppendedFile(const AppendedFile&) = delete;
  AppendedFile& operator=(const AppendedFile&) = delete;
  ~AppendedFile() { ::close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }
  void add_line(const std::string& line) const;

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path file_;
  int descriptor_;
};

class CampaignFolder {
 public:
  /// Changes nothing on disk. Throws `UsageError` if the folder holds launches that are not this
  /// campaign's, or were made under other `Conditions`. `command` is what runs the campaign,
  /// without --output-dir.
  CampaignFolder(std::filesystem::path path, const Campaign& campaign, std::string command,
                 const Registry& registry);

  /// Makes the folders, and keeps other campaigns out of them while this object lives. It records
  /// what a campaign has left that was killed, or whose disk was full.
  void claim();

  [[nodiscard]] std::filesystem::path report() const { return path_ / "report.html"; }
  [[nodiscard]] std::filesystem::path file(const Setup& setup, std::size_t round,
                                           const char* extension) const;
  [[nodiscard]] bool has(const Setup& setup, std::size_t round) const;
  /// Where a launch writes its results until `record` has looked at them.
  [[nodiscard]] std::filesystem::path draft(const Setup& setup, std::size_t round) const;
  /// Where a launch notes its first error. `record` removes the file.
  [[nodiscard]] std::filesystem::path error_file(const Setup& setup, std::size_t round) const {
    return draft(setup, round).replace_extension(".error");
  }

  /// The first and the last date of the launches that have results.
  [[nodiscard]] std::string dates() const;

  /// Call it before a launch starts. Throws `UsageError` if its conditions have changed while the
  /// campaign ran.
  void prepare(const Setup& setup, std::size_t round);
  /// Moves a launch's draft to N.json or N.partial, and records its failure. `failure` is why the
  /// launch failed, if it did. Returns that, unless the results show another outcome. If it throws
  /// `Error` for a full disk, the next `claim` finds what must be kept.
  std::string record(const Setup& setup, std::size_t round, const Ending& ending,
                     std::string failure);

 private:
  struct Draft {
    Results results{};
    std::string why_none{};
    bool saw_wrong_data = false;
  };

  [[nodiscard]] Draft read_draft(const Setup& setup, std::size_t round) const;
  [[nodiscard]] std::set<std::size_t> unrecorded_rounds(const Setup& setup) const;
  void remove_draft(const Setup& setup, std::size_t round) const;
  /// The conditions as they were when this campaign first looked.
  const Conditions& conditions_of(const Setup& setup);
  void check_conditions(const Setup& setup, const std::filesystem::path& launch, const Fields& run);
  void check_launches();

  std::filesystem::path path_;
  const Campaign& campaign_;
  std::string command_;
  MetricUnits units_;
  std::span<const BackendFamily> families_;
  std::map<std::string, Conditions> conditions_;
  std::set<std::string> dates_;
  std::string id_;
  std::optional<AppendedFile> lock_;
};

}  // namespace wirelap::cli
