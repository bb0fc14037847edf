#include "job/local_work.hpp"

#include <future>

namespace wirelap {

// Only the main thread may announce progress to other ranks, so the work runs on another thread.
void work_locally(Job& job, const std::function<void()>& work) {
  std::future<void> done = std::async(std::launch::async, work);
  while (done.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready)
    job.pulse().beat();
  done.get();
}

}  // namespace wirelap
