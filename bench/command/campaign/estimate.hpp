#pragma once

// What a campaign will cost, before it runs.

#include <string>

#include "command/campaign/folder.hpp"

namespace wirelap::cli {

struct Estimate {
  double seconds = 0;       ///< For one launch.
  int ranks = 0;            ///< That this assumes.
  Duration patience{};      ///< A launch that saves nothing for so long has hung.
  std::string fault{};      ///< Why the task would fail, where that is certain.
  std::string doubt{};      ///< Why it may.
  std::vector<Row> rows{};  ///< Their keys, and whether they would be verified. Empty if unknown.
};

/// It asks no back end, so it works on a host that lacks the fabric.
Estimate estimate(const Registry& registry, const Task& task);

/// A warning for each clause that no planned row could meet, whatever its figure.
Words hopeless_clauses(const Campaign& campaign, std::span<const Estimate> estimates);

/// For `--dry-run`: each task's command, and the time for the launches that `folder` lacks.
std::string describe_campaign(const Campaign& campaign, std::span<const Estimate> estimates,
                              const CampaignFolder& folder);

}  // namespace wirelap::cli
