#pragma once

// How the contexts of several launches differ.

#include <span>
#include <string>
#include <vector>
#include <wirelap/job/job.hpp>
#include <wirelap/results/results.hpp>

namespace wirelap {

struct MergedContext {
  Context context;      ///< The first launch's, with "A | B" where the launches differ.
  std::string warning;  ///< Lists the fields that differ. Empty if none does.
};

/// Ignores fields that vary within one set-up, such as the date, the label and the command.
MergedContext merge_contexts(std::span<const Results> launches);

/// The context's `hosts` and `host_of`, which are empty where the hosts are not known.
Placement placement_of(const Context& context);

/// A line "NAME: BEFORE -> AFTER" for each difference.
std::vector<std::string> differences_of(const Context& base, const Context& next);

}  // namespace wirelap
