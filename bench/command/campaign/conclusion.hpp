#pragma once

// What a campaign makes of its folder: the verdicts of `check` and `compare`, in one report.

#include "command/campaign/file.hpp"
#include "files/subjects.hpp"

namespace wirelap::cli {

struct Conclusion {
  bool passes = false;
  std::string page;
  std::string text;
  Words failed_jobs;  ///< Those with a launch that failed, or is missing.
};

/// `campaign` was read from `root` with `given`. With `fails_if_slower`, a variant passes only if
/// its comparison with the first does.
Conclusion conclude(const Registry& registry, const Campaign& campaign, const TomlValue& root,
                    const Variables& given, const std::filesystem::path& folder, double threshold,
                    bool fails_if_slower);

}  // namespace wirelap::cli
