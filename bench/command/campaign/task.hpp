#pragma once

#include <map>
#include <optional>
#include <string>

#include "command/arguments.hpp"

namespace wirelap::cli {

using Variables = std::map<std::string, std::string>;

/// One job of one variant. Each round launches it once.
struct Task {
  std::string variant;
  std::string job;
  std::string place{};  ///< Of the job's arguments in the file, for messages.
  Variables environment{};
  Words launcher{};
  std::optional<std::string> program{};  ///< Otherwise this one.
  std::string command{};                 ///< "run", "osu" or "imb".
  Words arguments{};
  std::optional<Duration> timeout{};

  [[nodiscard]] std::string name() const { return variant + "/" + job; }
  /// What is run, but for the option that names the results file.
  [[nodiscard]] Words words() const;
  /// The same as a line that may be saved: without secrets, and with no path to this program.
  [[nodiscard]] std::string line() const;
};

}  // namespace wirelap::cli
