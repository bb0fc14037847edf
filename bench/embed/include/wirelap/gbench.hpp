#pragma once

// Multi-rank communication benchmarks in Google Benchmark. docs/guides/embed.md has examples.

#include <benchmark/benchmark.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>
#include <wirelap/backends.hpp>
#include <wirelap/coro/window.hpp>
#include <wirelap/suites/line_up.hpp>

namespace wirelap::gbench {

/// The class that `BENCHMARK_REGISTER_F` returns. Its namespace differs between versions.
using Benchmark = std::remove_pointer_t<decltype(std::declval<benchmark::Fixture&>().Arg(0))>;

/// Runs the registered benchmarks, and the cases of the registry's tests, as one rank of a job:
/// the launcher's, the one that the program has initialised MPI for, or one that it starts itself.
/// Only rank 0 reports. Returns the exit code.
int run(int argc, char** argv, const Registry& registry = backend_registry());

/// A team that a fixture has made ahead of its timing. It lasts until the end of the trial.
class Team {
 public:
  /// The team's network. Pass the network that `measure` gives, which only supplies the type.
  template <Messaging Net>
  [[nodiscard]] Net& network(const Net& /*other*/) const {
    return *static_cast<Net*>(network_);
  }

 private:
  friend class Fixture;
  explicit Team(void* network) : network_(network) {}
  void* network_;
};

/// A benchmark that all ranks run in step. Its time is the slowest rank's.
class Fixture : public benchmark::Fixture {
 public:
  Fixture();

  void Run(benchmark::State& state) final;

  /// Registers this fixture once for each back end and mode; see `everywhere`.
  void spread(const std::function<void(Benchmark*)>& configure);

 protected:
  /// Asks the back end for abilities, such as RMA. Call it from a constructor.
  void require(Needs needs) { needs_ = needs; }

  [[nodiscard]] int rank() const;
  [[nodiscard]] int ranks() const;

  /// Registered memory, filled with zeros, that lasts until the end of this trial. It lies where
  /// `--memory` says, so read and write it with `copy_memory`.
  Buffer allocate(std::int64_t bytes) { return allocate(bytes, own_kind()); }
  /// Allocates in a given kind of memory, such as the host's for data that the fixture computes on.
  Buffer allocate(std::int64_t bytes, MemoryKind kind);
  /// Like `allocate(bytes)`, but other ranks may access the memory. Collective.
  Region& expose(std::int64_t bytes);

  /// Makes a team of the ranks that give the same `colour`, and returns this rank's. Collective.
  Team make_team(int colour);
  /// Like `make_team`, and `measure` then gives the body that team as its network. All teams run at
  /// once, and the results have each team's time.
  void split_ranks(int colour);

  /// Warms up, lines the ranks up, and times the coroutine `body(net, iterations)`.
  template <class Body>
  void measure(benchmark::State& state, Body body) {
    time(state, [&](std::size_t iterations) {
      Duration elapsed{};
      with_network(backend(), [&]<class Net>(Net& whole) {
        Net& net = measured_team_ ? measured_team_->network(whole) : whole;
        net.set_mode(running_as_.mode, wait_);
        line_up(whole);
        const Duration start = net.now();
        net.run(body(net, iterations));
        elapsed = net.now() - start;
      });
      return elapsed;
    });
  }

  /// Google Benchmark's macros call this, which is how the fixture learns its name.
  void SetName(const std::string& name);  // NOLINT(readability-identifier-naming)

 private:
  struct Variant {
    std::string family{};  ///< Empty for the first back end that the command line selects.
    Mode mode = Mode::nonblocking;
    MemoryKinds memory{};
  };

  [[nodiscard]] MemoryKind own_kind() const { return running_as_.memory.of_rank(rank(), ranks()); }

  Backend& backend();
  void time(benchmark::State& state, const std::function<Duration(std::size_t)>& batch);
  void run_as(const Variant& chosen, benchmark::State& state);

  std::string name_;
  std::string label_;
  Needs needs_;
  Variant registered_as_;
  Variant running_as_;
  Wait wait_ = Wait::poll;
  Backend* backend_ = nullptr;
  std::vector<std::unique_ptr<Memory>> memory_;
  std::vector<std::shared_ptr<void>> teams_;  ///< Networks of the back end's type.
  std::optional<Team> measured_team_;
  int colour_ = 0;
};

/// For `Apply`: the fixture runs on each back end of `--backend` and in each `--mode`, as
/// `NAME/mpi/blocking` and so on. `Configure` gives each of these its arguments, and is a function
/// or a plain lambda.
template <auto Configure = [](Benchmark*) {}>
void everywhere(Benchmark* registered) {
  dynamic_cast<Fixture&>(*registered).spread(Configure);
}

}  // namespace wirelap::gbench
