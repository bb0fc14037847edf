#pragma once

#include <memory>
#include <optional>
#include <wirelap/plan/backend_family.hpp>

#include "job/watchdog.hpp"

namespace wirelap {

/// The job of a session inside somebody else's program. It leaves signals alone, and watches for
/// a timeout only while wirelap is at work.
class OwnJob {
 public:
  /// Collective.
  explicit OwnJob(const std::optional<Launcher>& launcher);

  [[nodiscard]] Job& job() { return *job_; }
  /// Collective.
  void leave();

  /// While this object lives, the watchdog applies `timeout` to `job`, which may be null.
  class [[nodiscard]] Watching {
   public:
    Watching(OwnJob* job, Duration timeout);
    Watching(const Watching&) = delete;
    Watching& operator=(const Watching&) = delete;
    ~Watching();

   private:
    OwnJob* job_;
  };

 private:
  std::unique_ptr<Control> control_;
  std::unique_ptr<Job> job_;
  Watchdog watchdog_;  // Declared last, so that it stops before the job is destroyed.
};

}  // namespace wirelap
