#include <wirelap/job/common_clock.hpp>

namespace wirelap {

void CommonClock::add(Fix fix) {
  // A longer line gives a surer drift, but a time service changes a clock's rate now and then.
  constexpr Duration enough_for_drift = std::chrono::seconds(1);
  last_ = fix;
  if (!base_) base_ = next_base_ = fix;
  if (fix.at - next_base_.at > enough_for_drift) {
    base_ = next_base_;
    next_base_ = fix;
  }
  const double span = seconds(fix.at - base_->at);
  if (span <= 0) return;
  drift_ = seconds(fix.ahead - base_->ahead) / span;
  drift_error_ = seconds(fix.error + base_->error) / span;
}

Duration CommonClock::error_at(Duration own) const {
  return last_.error + std::chrono::ceil<Duration>(drift_error_ * (own - last_.at));
}

}  // namespace wirelap
