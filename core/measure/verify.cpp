#include <fmt/format.h>

#include "measure/policies.hpp"

namespace wirelap {

void verify(Batches& batches, ActiveCase& active) {
  for (int check = 0; check < active.traits().checks && active.state.ok(); ++check) {
    batches.fill(active, true);
    batches.run(active, active.traits().step);
    check_data(batches, active);
  }
}

void check_data(Batches& batches, ActiveCase& active) {
  constexpr Duration time_for_late_data = std::chrono::seconds(2);
  Job& job = batches.job();
  const Duration deadline = job.now() + time_for_late_data;
  std::optional<std::string> fault;
  do {
    fault = active.kernel->check();
    if (fault) fault = fmt::format("wrong data on rank {}: {}", job.rank(), *fault);
    fault = job.first(fault);
  } while (fault && active.traits().arrives_late && !job.any(job.now() > deadline));
  active.state.verified = !fault;
  if (!fault) return;
  active.state.status = Status::failed;
  active.state.reason = {*fault, ReasonCode::wrong_data};
}

}  // namespace wirelap
