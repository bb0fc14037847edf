// A program with its own MPI_Init and communicator, and benchmarks that misbehave on one rank.

#include <mpi.h>

#include <array>
#include <cmath>
#include <thread>
#include <wirelap/gbench.hpp>

using Plain = wirelap::gbench::Fixture;

struct WithRma : Plain {
  WithRma() { require({.rma = true}); }
};

namespace {

template <class Net>
wirelap::Task meet(Net& net, std::size_t times, bool throws = false) {
  if (throws) throw std::runtime_error("out of luck");
  for (std::size_t time = 0; time < times; ++time)
    co_await wirelap::portable::run(net, wirelap::op::Barrier{});
}

template <class Net>
wirelap::Task put_round(Net& net, wirelap::Buffer data, wirelap::Region& region,
                        std::size_t times) {
  for (std::size_t time = 0; time < times; ++time)
    co_await net.put((net.rank() + 1) % net.size(), data, {&region, 0});
  co_await meet(net, 1);
}

void ordinary(benchmark::State& state) {
  for (auto step : state) benchmark::DoNotOptimize(step);
}

/// Has counters that JSON cannot hold or that have a reserved name.
void odd_counters(benchmark::State& state) {
  ordinary(state);
  state.counters = {{"endless", HUGE_VAL}, {"threads", 7}, {"label", 2}, {"Zero", 0}};
  state.SetComplexityN(state.range(0));
}

/// A kernel whose times are given. Its operation "padded" reads 1 us and really takes at least 1
/// ms, as a short collective between slow barriers does. Its operation "instant" reads no time.
class OnPaper final : public wirelap::CaseKernel {
 public:
  OnPaper(wirelap::Backend& /*backend*/, const wirelap::Case& planned)
      : timed_each_(planned.key.op == "padded" ? 1 : 0) {}

  [[nodiscard]] wirelap::CaseTraits traits() const override { return {.checks = 0}; }

  wirelap::Reading run(std::size_t iterations, std::span<double> /*laps*/) override {
    const auto timed = timed_each_ * static_cast<std::int64_t>(iterations);
    std::this_thread::sleep_for(1000 * timed);
    return {timed, static_cast<double>(iterations)};
  }

 private:
  std::chrono::microseconds timed_each_;
};

void add_paper_test(wirelap::Registry& registry) {
  const auto plan = [](const wirelap::PlanRequest& request) {
    std::vector<wirelap::Group> groups;
    for (const wirelap::OperationEntry* operation : request.operations)
      groups.push_back(request.group(request.cases(*operation).front()));
    return groups;
  };
  registry.add({.name = "paper",
                .summary = "Times that are given",
                .operations = {{.name = "padded", .summary = "Mostly untimed"},
                               {.name = "instant", .summary = "No time at all"}},
                .plan = plan});
  wirelap::for_each_transport([&]<class T>() {
    for (const char* operation : {"padded", "instant"})
      registry.add_kernel<T, OnPaper>("paper", operation);
  });
}

}  // namespace

BENCHMARK(ordinary);
BENCHMARK(odd_counters)->Arg(1)->Arg(2)->Unit(benchmark::kMillisecond)->Complexity();

BENCHMARK_DEFINE_F(WithRma, good)(benchmark::State& state) {
  const wirelap::Buffer data = allocate(state.range(0));
  wirelap::Region& region = expose(state.range(0));
  measure(state, [&](auto& net, std::size_t times) { return put_round(net, data, region, times); });
  state.counters["ranks"] = ranks();
}
BENCHMARK_REGISTER_F(WithRma, good)->Range(8, 64);

BENCHMARK_F(Plain, skips)(benchmark::State& state) {
  if (rank() == 1) return state.SkipWithError("not here");
  measure(state, [](auto& net, std::size_t times) { return meet(net, times); });
}

// The benchmark's argument is the repetition that skips.
BENCHMARK_DEFINE_F(Plain, moody)(benchmark::State& state) {
  static std::array<int, 4> repetitions{};
  if (repetitions.at(static_cast<std::size_t>(state.range(0)))++ == state.range(0))
    throw wirelap::Unsupported("not now");
  measure(state, [](auto& net, std::size_t times) { return meet(net, times); });
}
BENCHMARK_REGISTER_F(Plain, moody)->Arg(0)->Arg(2)->Arg(3)->Iterations(5)->Repetitions(3);

// The benchmark's argument is the rank that finds fault with the last repetition's result.
BENCHMARK_DEFINE_F(Plain, objects)(benchmark::State& state) {
  static std::array<int, 2> repetitions{};
  measure(state, [](auto& net, std::size_t times) { return meet(net, times); });
  if (++repetitions.at(static_cast<std::size_t>(state.range(0))) == 3 && rank() == state.range(0))
    state.SkipWithError("the checksum differs");
}
BENCHMARK_REGISTER_F(Plain, objects)->Arg(0)->Arg(1)->Iterations(5)->Repetitions(3);

BENCHMARK_F(Plain, waits)(benchmark::State& state) {
  measure(state, [&](auto& net, std::size_t times) {
    state.counters["native"] = net.wait() == wirelap::Wait::native ? 1 : 0;
    return meet(net, times);
  });
}

BENCHMARK_F(Plain, teams)(benchmark::State& state) {
  const wirelap::gbench::Team alone = make_team(rank());
  const wirelap::gbench::Team all = make_team(0);
  measure(state, [&](auto& net, std::size_t times) {
    state.counters["sizes"] = 10 * alone.network(net).size() + all.network(net).size();
    return meet(all.network(net), times);
  });
}

BENCHMARK_F(Plain, throws)(benchmark::State& state) {
  measure(state, [](auto& net, std::size_t times) { return meet(net, times, net.rank() == 1); });
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm others = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : 0, rank, &others);
  int code = 0;
  if (rank != 0) {
    wirelap::Registry registry;
    wirelap::mpi::add_backend(registry, others);
    wirelap::ofi::add_backend(registry);
    add_paper_test(registry);
    code = wirelap::gbench::run(argc, argv, registry);
    MPI_Comm_free(&others);
  }
  wirelap::mpi::wait_for_all_ranks();
  MPI_Finalize();
  return code;
}
