#pragma once

// A campaign, as its file states it. docs/campaigns.md has the keys.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "evaluate/limits.hpp"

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
  std::string command{};                 ///< "run" or "osu".
  Words arguments{};
  std::optional<Duration> timeout{};

  [[nodiscard]] std::string name() const { return variant + "/" + job; }
  /// What is run, but for the option that names the results file.
  [[nodiscard]] Words words() const;
  /// The same as a line that may be saved: without secrets, and with no path to this program.
  [[nodiscard]] std::string line() const;
};

struct Campaign {
  Manifest manifest;
  std::vector<Task> tasks{};  ///< Job by job, each with all its variants.
  std::vector<Rule> rules{};
  Words warnings{};
};

/// Whether a file holds more than limits.
bool is_campaign(const TomlValue& root);

/// `given` replace the values of the file's variables. Throws `UsageError`.
Campaign read_campaign(const TomlValue& root, const Variables& given, const Registry& registry,
                       std::span<const Launches> results = {});

}  // namespace wirelap::cli
