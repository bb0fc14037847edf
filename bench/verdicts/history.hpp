#pragma once

// The figures of many launches, in order of date. docs/reference/trend.md has the rules.

#include <filesystem>
#include <span>
#include <string>
#include <vector>
#include <wirelap/plan/registry.hpp>

#include "files/launches.hpp"

namespace wirelap {

/// One point in time: a launch, or the median of launches that were made together.
struct Occasion {
  std::time_t time = 0;
  std::filesystem::path path{};
  std::string job{};  ///< "VARIANT/JOB" or "JOB" for a campaign's, and otherwise empty.
  Context context{};
  std::vector<Damage> damage{};
};

struct CaseHistory {
  std::string job{};
  CaseKey key{};
  std::string metric{};
  std::string unit{};
  Better better = Better::lower;
  std::vector<std::size_t> occasions{};  ///< For each figure, its index in `History::occasions`.
  std::vector<double> figures{};         ///< All are above 0.
  /// Why the case has had no figure since its last one, as in "failed: REASON". Empty if it has.
  std::string lapse{};
  std::size_t lapse_began = 0;  ///< An index of `History::occasions`.
};

struct History {
  std::vector<Occasion> occasions{};
  std::vector<CaseHistory> cases{};  ///< Each has a figure.
  std::vector<std::filesystem::path> files{};
  std::vector<std::string> warnings{};
};

/// Reads the results files and campaigns' folders at any depth below `paths`. Throws `UsageError`.
History read_history(std::span<const std::string> paths, const Registry& registry);

}  // namespace wirelap
