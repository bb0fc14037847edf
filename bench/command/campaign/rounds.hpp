#pragma once

#include "command/campaign/estimate.hpp"

namespace wirelap::cli {

/// Makes the launches that `folder` lacks, round by round. Returns false if a signal stopped it.
bool run_rounds(const Registry& registry, const Campaign& campaign,
                std::span<const Estimate> estimates, CampaignFolder& folder, bool quiet);

}  // namespace wirelap::cli
