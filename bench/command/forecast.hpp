#pragma once

// What a plan will cost, before it runs and while it does.

#include <span>
#include <string>
#include <wirelap/job/job.hpp>
#include <wirelap/measure/plan.hpp>

namespace wirelap::cli {

/// How long the groups are expected to take, on a fast fabric.
double expected_seconds(std::span<const Group> plan);

/// The plan for `--dry-run`, with its memory and time.
std::string describe_plan(std::span<const Group> plan, const Placement& placement);

/// A bar with the pass and the time left, on standard error.
class ProgressBar {
 public:
  ProgressBar(std::span<const Group> plan, bool visible);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// Call before each visit to `group`. `pass` counts from 1.
  void starting(const Group& group, std::size_t pass, std::size_t passes);
  void clear() const;

 private:
  bool visible_;
  double total_;
  double done_ = 0;
  Duration start_ = monotonic_now();
  Duration next_drawing_{};
};

}  // namespace wirelap::cli
