#pragma once

// When a job fails, the rank that notices is often waiting for a healthy rank, which waits for the
// lost one. So before it reports, it asks all ranks directly whether they are still there.

#include <memory>
#include <string>
#include <wirelap/job/job.hpp>

#include "job/absence.hpp"

namespace wirelap {

/// Answers the other ranks' calls over UDP, on a sleeping thread. It uses no communication library,
/// since the rank's own thread may be stuck in one.
class RollCall {
 public:
  /// Collective. Each of a host's addresses is tried once here, and one that does not answer now,
  /// as behind a firewall, is never missed later.
  explicit RollCall(Job& job);
  RollCall(const RollCall&) = delete;
  RollCall& operator=(const RollCall&) = delete;
  ~RollCall();

  /// Calls all ranks, for at most half a second, and returns `describe_absence`. It returns nothing
  /// if another rank has called before: that one has reported, and is gone for that reason alone.
  [[nodiscard]] Absentees absence() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wirelap
