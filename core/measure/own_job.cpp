#include "measure/own_job.hpp"

#include <wirelap/plan/common_axes.hpp>

#include "job/host.hpp"
#include "job/solo_control.hpp"

namespace wirelap {

OwnJob::OwnJob(const std::optional<Launcher>& launcher)
    : watchdog_(Settings().value(axes::timeout), 0, Watchdog::Signals::left_alone) {
  control_ = launcher ? launcher->join() : std::make_unique<SoloControl>();
  job_ = std::make_unique<Job>(*control_, this_place(), measure_clock());
  watchdog_.watch(job_.get());
  watchdog_.pause(true);
}

void OwnJob::leave() {
  watchdog_.watch(nullptr);
  job_.reset();
  control_->close();
}

OwnJob::Watching::Watching(OwnJob* job, Duration timeout) : job_(job) {
  if (job_ == nullptr) return;
  job_->watchdog_.set_timeout(timeout);
  job_->watchdog_.pause(false);
}

OwnJob::Watching::~Watching() {
  if (job_ != nullptr) job_->watchdog_.pause(true);
}

}  // namespace wirelap
