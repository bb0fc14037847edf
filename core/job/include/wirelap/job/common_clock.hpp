#pragma once

#include <optional>
#include <wirelap/duration.hpp>

namespace wirelap {

/// Rank 0's clock, as one rank knows it: a line through two *fixes*, which are measurements of how
/// far this rank's clock is ahead. `CommonStart` takes them.
class CommonClock {
 public:
  struct Fix {
    Duration at{};  ///< By this rank's clock.
    Duration ahead{};
    Duration error{};  ///< `ahead` is off by no more than this.
  };

  void add(Fix fix);
  [[nodiscard]] bool has_fix() const { return base_.has_value(); }

  [[nodiscard]] Duration to_common(Duration own) const { return own - ahead_at(own); }
  [[nodiscard]] Duration to_own(Duration common) const {
    return common + ahead_at(common + last_.ahead);
  }
  /// How far `to_common(own)` can be off, if both clocks have kept their rates.
  [[nodiscard]] Duration error_at(Duration own) const;

  bool is_shared = false;  ///< All ranks read the same clock, so no more fixes are needed.

 private:
  [[nodiscard]] Duration ahead_at(Duration own) const {
    return last_.ahead + std::chrono::round<Duration>(drift_ * (own - last_.at));
  }

  std::optional<Fix> base_;  ///< The earlier of the line's two fixes.
  Fix next_base_;
  Fix last_;
  double drift_ = 0;
  double drift_error_ = 0;
};

}  // namespace wirelap
