#pragma once

// Hand-written loops, as the yardstick for the coroutine path. They borrow a test's buffers and its
// check of the data, and make the same kind of calls on the same communicator or endpoint.

#include <wirelap/session.hpp>
#include <wirelap/suites/add_operation.hpp>
#include <wirelap/suites/operations/pairs.hpp>

#include "launch/rank_process.hpp"

namespace wirelap::overhead {

/// The `Case::variant` that selects a hand-written kernel.
inline constexpr const char* by_hand = "by hand";

/// A back end's hand-written loops. Its NAME_loops.cpp defines one of these, which lists itself.
struct Loops {
  Loops(const char* own_backend, void (*own_add)(Registry&)) : backend(own_backend), add(own_add) {
    all().push_back(this);
  }
  static std::vector<const Loops*>& all() {
    static std::vector<const Loops*> listed;
    return listed;
  }
  const char* backend;  ///< As in `--backend`.
  void (*add)(Registry&);
};

void add_workload_loops(Registry& registry);
void compare_collective_calls(Session& session);
void compare_embedding(const Registry& registry, cli::RankProcess& process,
                       const std::string& name);

/// Prints a line for bench/figures/tabulate.sh, on rank 0 only.
void print_figure(const Job& job, const std::string& name, double figure,
                  std::optional<double> least = {}, std::optional<double> most = {});

/// Times `loop`, which performs `operations` operations.
inline Reading timed(double operations, auto loop) {
  const Duration start = monotonic_now();
  loop();
  return {monotonic_now() - start, operations};
}

/// A pattern whose timed code is `loop`.
template <Transport T>
class HandPattern : public detail::Pattern {
 public:
  explicit HandPattern(detail::PatternParts& parts)
      : key_(parts.planned.key),
        shape_(parts.operation.info.shape),
        net_(parts.net<T>()),
        site_(parts.roles.site),
        leads_(parts.roles.leads),
        slots_(parts.slots.all()) {}

  Reading run(std::size_t iterations, std::span<double> /*laps*/) override {
    iterations = round_up(iterations, slots_.size());  // The loops run only whole windows.
    adopt_mode(net_, key_);
    line_up(net_);
    if (shape_ != Shape::one_sided) return loop(iterations);
    const Reading reading = site_.origin ? loop(iterations) : Reading{};
    net_.run(detail::release_target(net_, site_));
    return reading;
  }

 protected:
  CaseKey key_;
  Shape shape_;
  Network<T>& net_;
  Site site_;
  bool leads_;
  std::span<const Slot> slots_;

 private:
  virtual Reading loop(std::size_t iterations) = 0;
};

template <Transport T, class Hand, class... Ops>
void add_loops(Registry& registry, const char* test, const detail::PatternInfo& pattern) {
  const auto make = [](detail::PatternParts& parts) { return std::make_unique<Hand>(parts); };
  (registry.add_kernel(T::family, test, std::string(Ops::info.name), by_hand,
                       detail::pattern_kernel_factory({&pattern, &detail::record_of<Ops>,
                                                       detail::Implementation::native, make})),
   ...);
}

/// For a `Hand` that has the latency and the flood of a send, a put and a get.
template <Transport T, class Hand>
void add_pair_loops(Registry& registry) {
  using namespace operations;
  add_loops<T, Hand, Send, Put, Get>(registry, "latency", detail::latency_test::pattern_info);
  add_loops<T, Hand, Send, Put, Get>(registry, "flood", detail::flood_test::pattern_info);
}

}  // namespace wirelap::overhead
