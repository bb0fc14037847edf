// The wirelap command with an MPI_Ibcast of known cost and known overlap, which moves no data.
// KNOWN_US is its duration. KNOWN_SHARE is the percentage of it that passes in the background, or
// "stolen" for a progress thread that does all the work on the caller's own core.

#include <mpi.h>

#include <semaphore>
#include <thread>
#include <wirelap/command.hpp>
#include <wirelap/standard.hpp>
#include <wirelap/suites/schedule/work.hpp>

#include "job/host.hpp"

namespace {

using wirelap::Duration;
using wirelap::monotonic_now;

const Duration duration =
    std::chrono::microseconds(wirelap::environment_number("KNOWN_US").value_or(20));
const bool stolen = wirelap::environment("KNOWN_SHARE") == "stolen";
const int percent_in_background = wirelap::environment_number("KNOWN_SHARE").value_or(100);

MPI_Request* pending = nullptr;
Duration due{};
std::atomic<bool> thread_busy = false;

void wake_progress_thread() {
  static auto* wake = new std::binary_semaphore(0);
  // The thread inherits the caller's binding, and so runs on the same core.
  static const bool started = (std::thread([] {
                                 for (wirelap::detail::Work work;; thread_busy = false) {
                                   wake->acquire();
                                   work.run(static_cast<std::size_t>(duration.count()));
                                 }
                               }).detach(),
                               true);
  thread_busy = started;
  wake->release();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int MPI_Ibcast(void* /*buffer*/, int /*count*/, MPI_Datatype /*datatype*/, int /*root*/,
                          MPI_Comm /*comm*/, MPI_Request* request) {
  const Duration start = monotonic_now();
  pending = request;
  due = stolen ? start : start + duration;
  if (stolen) wake_progress_thread();
  const Duration returns = due - duration * percent_in_background / 100;
  while (!stolen && percent_in_background < 100 && monotonic_now() < returns) {
  }
  return MPI_SUCCESS;
}

extern "C" int MPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {
  if (request != pending) return PMPI_Test(request, flag, status);
  if (thread_busy) std::this_thread::yield();
  *flag = !thread_busy && monotonic_now() >= due ? 1 : 0;
  if (*flag != 0) {
    *request = MPI_REQUEST_NULL;
    pending = nullptr;
  }
  return MPI_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)

int main(int argc, char** argv) {
  return wirelap::run_command(wirelap::standard_registry(), argc, argv);
}
