#pragma once

#include <map>
#include <optional>
#include <string>

#include "command/arguments.hpp"

namespace wirelap::cli {

using Variables = std::map<std::string, std::string>;

/// How one job runs in one variant. Each round launches each setup once.
struct Setup {
  /// The `command` of a job that runs the user's own program, and no wirelap.
  static constexpr const char* own_command = "command";

  std::string variant;
  std::string job;
  std::string place{};  ///< The file and line of the job's arguments, for messages.
  Variables environment{};
  Words launcher{};
  std::optional<std::string> program{};  ///< By default, the program that runs the campaign.
  std::string command{};                 ///< "run", "osu", "imb" or `own_command`.
  Words arguments{};
  std::optional<Duration> timeout{};

  [[nodiscard]] std::string name() const { return variant + "/" + job; }
  [[nodiscard]] bool is_own_command() const { return command == own_command; }
  /// The command to run, without the option that names the results file.
  [[nodiscard]] Words words() const;
  /// `words` as a line that may be saved: without secrets, and with no path to this program.
  [[nodiscard]] std::string line() const;
};

}  // namespace wirelap::cli
