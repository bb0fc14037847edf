#pragma once

// What a campaign will cost, before it runs.

#include <string>

#include "command/campaign/folder.hpp"

namespace wirelap::cli {

struct Estimate {
  double seconds = 0;                  ///< The expected time of one launch.
  int ranks = 0;                       ///< The ranks that the estimate assumes.
  bool tells_ranks = false;            ///< The job states `ranks`, so they are no guess.
  std::optional<std::size_t> hosts{};  ///< Where the job states them.
  bool may_choose_hosts = false;  ///< The launcher may ask for hosts, in words that are not read.
  Duration patience{};            ///< A launch that saves nothing for so long has hung.
  std::string fault{};            ///< Why the launch would fail, if that is certain.
  std::string doubt{};            ///< Why the launch may fail.
  /// The planned rows, with only their keys, `status` and `verified`. Empty if they are unknown.
  std::vector<Row> rows{};
};

/// Asks no back end, so that it works on a host that lacks the fabric. It assumes `usual_ranks`
/// where the launcher does not tell.
Estimate estimate(const Registry& registry, const Setup& setup, int usual_ranks = 2);

/// A warning for each clause that no planned row could meet, whatever its figure.
Words hopeless_clauses(const Registry& registry, const Campaign& campaign,
                       std::span<const Estimate> estimates);

/// For `--dry-run`: each setup's command, and the time for the launches that `folder` lacks.
std::string describe_campaign(const Campaign& campaign, std::span<const Estimate> estimates,
                              const CampaignFolder& folder);

}  // namespace wirelap::cli
