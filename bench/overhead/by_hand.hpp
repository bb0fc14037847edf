#pragma once

// Hand-written loops, as the yardstick for the coroutine path. They borrow a pattern's buffers and
// its check of the data, and make the same kind of calls on the same communicator or endpoint.

#include <wirelap/measure/registry.hpp>
#include <wirelap/suites/add_operation.hpp>

#include "launch/rank_process.hpp"

namespace wirelap::overhead {

inline constexpr const char* by_hand = "by hand";

void add_mpi_loops(Registry& registry);
void add_ofi_loops(Registry& registry);
void add_workload_loops(Registry& registry);
void compare_embedding(const Registry& registry, cli::RankProcess& process, const std::string& name);

/// A line for bench/tabulate.sh, from rank 0.
void print_figure(const Job& job, const std::string& name, double figure,
                  std::optional<double> least = {}, std::optional<double> most = {});

/// Times `loop`, which makes `operations`.
inline Timing timed(double operations, auto loop) {
  const Duration start = monotonic_now();
  loop();
  Timing timing{.elapsed = seconds(monotonic_now() - start)};
  timing.lanes[0] = timing.elapsed / operations;
  return timing;
}

/// `Loops` has a process for each operation and pattern, and `run` picks the case's.
template <Transport T, class Rig>
class HandKernel : public detail::OnNetwork<T, Rig> {
 public:
  HandKernel(BackendOf<T>& backend, const Case& planned, const detail::OperationRecord* operation)
      : detail::OnNetwork<T, Rig>(backend, planned, *operation) {}

  Timing run(std::size_t iterations, std::span<double> /*laps*/) override {
    adopt_mode(this->net_, this->key_);
    line_up(this->net_);
    if (this->operation_.info.shape != Shape::one_sided) return loop(iterations);
    const Timing timing = this->site_.origin ? loop(iterations) : Timing{};
    this->net_.run(detail::release_target(this->net_, this->site_));
    return timing;
  }

 private:
  virtual Timing loop(std::size_t iterations) = 0;
};

template <Transport T, class Kernel, class... Ops>
void add_loops(Registry& registry, const char* test) {
  (registry.add_kernel<T, Kernel>(test, std::string(Ops::info.name), by_hand,
                                  &detail::record_of<Ops>),
   ...);
}

}  // namespace wirelap::overhead
