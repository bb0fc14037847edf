#pragma once

// A campaign, as its file states it. docs/reference/campaigns.md has the keys.

#include <span>
#include <vector>

#include "command/campaign/task.hpp"
#include "verdicts/clauses.hpp"

namespace wirelap::cli {

struct Campaign {
  Manifest manifest;
  std::vector<Task> tasks{};  ///< Job by job, each with all its variants.
  std::vector<Clause> clauses{};
  Words warnings{};
  std::string left_out{};  ///< A sentence on the jobs whose `when` does not hold, if there are any.
};

/// Whether a file holds more than clauses.
bool is_campaign(const TomlValue& root);

/// `given` replace the values of the file's variables. Throws `UsageError`.
Campaign read_campaign(const TomlValue& root, const Variables& given, const Registry& registry,
                       std::span<const Launches> results = {});

}  // namespace wirelap::cli
