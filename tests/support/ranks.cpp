#include "support/ranks.hpp"

#include <dlfcn.h>
#include <mpi.h>

#include <cstdlib>
#include <wirelap/session.hpp>
#include <wirelap/standard.hpp>

#include "command/job_options.hpp"
#include "job/host.hpp"
#include "launch/launch.hpp"
#include "launch/rank_process.hpp"
#include "plan/planner.hpp"

namespace {

wirelap::Job* the_job = nullptr;
thread_local std::size_t allocation_count = 0;

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocation_count;
  if (void* memory = std::malloc(bytes + 1)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}

#ifdef MPICH
// MPICH spins in UCX, which with more ranks than cores makes every barrier take many milliseconds.
extern "C" unsigned ucp_worker_progress(void* worker) {
  static const auto real =
      reinterpret_cast<unsigned (*)(void*)>(::dlsym(RTLD_NEXT, "ucp_worker_progress"));
  const unsigned events = real(worker);
  if (events == 0 && the_job != nullptr) the_job->pulse().relax();
  return events;
}
#endif

namespace wirelap::test {

Job& job() { return *the_job; }
std::size_t allocations() { return allocation_count; }

const Registry& registry() {
  static const Registry standard = standard_registry();
  return standard;
}

void with_backend(const std::string& name, Needs needs, const std::function<void(Backend&)>& use) {
  const auto choices =
      choose_backends(job(), registry(), Settings().set(axes::backend, {name}), job().placement());
  Session session(registry(), job());
  use(session.open(choices.front(), needs));
}

}  // namespace wirelap::test

int main(int argc, char** argv) {
  using namespace wirelap;
  if (!cli::launched()) {
    const int ranks = environment_number("WIRELAP_TEST_RANKS").value_or(2);
    return static_cast<int>(cli::launch(test::registry(), ranks, {argv, argv + argc}));
  }
  cli::RankProcess process(test::registry(), cli::job_settings({.given = {{"timeout", "20s"}}}));
  return static_cast<int>(process.work_and_leave([&] {
    process.bind(cli::job_settings({}).cpus);
    the_job = &process.job();
    const int failures = test::run_catch(argc, argv);
    the_job = nullptr;
    return failures == 0 ? ExitCode::ok : ExitCode::failed;
  }));
}
