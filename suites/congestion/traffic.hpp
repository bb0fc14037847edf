#pragma once

// The untimed side of congestion. The even ranks are the victims, whose small operations are timed.
// The odd ranks are the aggressors, which flood each other.

#include <memory>
#include <wirelap/measure/case_kernel.hpp>
#include <wirelap/plan/backend.hpp>

#include "axes.hpp"

namespace wirelap::detail::congestion_test {

inline constexpr std::size_t victim_bytes = 8;
/// The messages that an aggressor sends to each target before all agree on whether to stop.
inline constexpr int burst = 4;

enum class VictimOperation : unsigned char { ping_pong, allreduce };

/// Returns the victims that are timed. They count as across hosts only if the aggressors span hosts
/// too, since otherwise the fabric has no load.
Participants timed_victims(VictimOperation operation, const Placement& placement);

/// Who sends what to whom, and the buffers for it. Aggressors are numbered among themselves.
class Traffic {
 public:
  Traffic(Backend& backend, const Case& planned, VictimOperation victims_do);

  // These four implement the functions of `CaseKernel` with the same names.
  void allocate();
  [[nodiscard]] CaseTraits traits() const;
  void fill(std::uint64_t seed);
  [[nodiscard]] std::optional<std::string> check() const;
  /// Under `--verify-all`, an aggressor checks the last burst before the next overwrites it.
  void before_next_burst();

  [[nodiscard]] bool floods(int from, int to) const {
    return from != to && (load == axes::Load::alltoall || to == 0);
  }
  [[nodiscard]] Buffer inbox(int from, int message) const {
    return in.block(from * burst + message, out.size);
  }

  axes::Load load;
  VictimOperation operation;
  bool is_victim;
  int partner;  ///< The rank with which this victim plays ping-pong, or `Site::nobody`.
  Buffer out, in, scratch;

 private:
  void expect(Expectation& expected) const;

  Backend& backend_;
  int rank_;
  int ranks_;
  std::size_t load_bytes_;
  bool checks_all_;
  Payload payload_;
  std::optional<std::string> fault_of_burst_;
  std::shared_ptr<Memory> memory_;
};

}  // namespace wirelap::detail::congestion_test
