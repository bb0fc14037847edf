#pragma once

// `wirelap trend`: each case's lasting changes, and whether it is now worse than it used to be.

#include <vector>

#include "verdicts/history.hpp"

namespace wirelap {

/// A stretch of a case's figures between two lasting changes.
struct Level {
  std::size_t begin = 0;  ///< Like `end`, an index of `CaseHistory::figures`.
  std::size_t end = 0;
  double figure = 0;  ///< The median.
  double ratio = 1;   ///< How many times worse it is than the level before.
};

struct CaseTrend {
  /// How the latest figure stands to the earlier ones of its level.
  enum Latest : unsigned char { in_line, too_early, worse, better };

  const CaseHistory* history = nullptr;
  std::vector<Level> levels{};
  /// The level from which on the case has been worse than in an earlier one, if it is so now.
  std::optional<std::size_t> worse_from{};
  Latest latest = in_line;
  std::size_t latest_count = 1;  ///< How many of the last figures stand so.
  double latest_ratio = 1;  ///< How many times worse the latest figure is than those earlier ones.

  [[nodiscard]] bool is_worse() const {
    return worse_from || latest == worse || !history->lapse.empty();
  }
};

struct Trend {
  const History* history = nullptr;
  double threshold = 0;
  std::vector<CaseTrend> cases{};
  std::vector<Damage> damage{};  ///< Of each job's latest occasion.

  [[nodiscard]] bool passes() const;
};

/// The result points into `history`.
Trend trend_of(const History& history, double threshold);

/// How the context of occasion `after` differs from that of `before`, as in "NAME: OLD -> NEW".
std::vector<std::string> changes_of_context(const History& history, std::size_t before,
                                            std::size_t after);

}  // namespace wirelap
