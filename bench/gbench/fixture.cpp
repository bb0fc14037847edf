#include <map>
#include <wirelap/gbench.hpp>

#include "gbench/trials.hpp"
#include "job/wire.hpp"
#include "plan/support.hpp"

namespace wirelap::gbench {
namespace {

std::size_t checked_size(std::int64_t bytes) {
  if (bytes < 0) throw Error("a buffer cannot have " + std::to_string(bytes) + " bytes");
  return static_cast<std::size_t>(bytes);
}

/// One of the benchmarks that `everywhere` makes of a fixture.
struct Spread {
  Benchmark* benchmark;
  std::string family;
  Mode mode;
};

std::vector<Spread>& all_spread() {
  static std::vector<Spread> all;
  return all;
}

/// Collective. Rank 0 gets a counter for each team.
void count_teams(benchmark::State& state, Job& job, int colour, double seconds_each) {
  std::map<int, double> slowest;
  for (const std::string& bytes : job.gather(wire::pack(colour, seconds_each))) {
    wire::unpack(bytes, colour, seconds_each);
    slowest[colour] = std::max(slowest[colour], seconds_each);
  }
  for (const auto& [team, time] : slowest)
    state.counters[benchmark_keys::counter_of_team(team)] = time;
}

}  // namespace

void drop_fixtures_outside(const Plan& plan) {
  const std::vector<Mode> modes = plan.spec.settings.values(axes::mode);
  for (const Spread& own : std::exchange(all_spread(), {})) {
    const auto is_own = [&](const BackendChoice& choice) {
      return family_of(choice.name) == own.family;
    };
    // Google Benchmark neither lists nor runs a benchmark of this name.
    if (std::ranges::none_of(plan.backends, is_own) || std::ranges::count(modes, own.mode) == 0)
      own.benchmark->Name("DISABLED_");
  }
}

Fixture::Fixture() { UseManualTime(); }

void Fixture::SetName(const std::string& name) {
  name_ = name;
  benchmark::Fixture::SetName(name.c_str());
}

void Fixture::spread(const std::function<void(Benchmark*)>& configure) {
  std::vector<BackendAndMode> choices;
  for_each_transport([&]<class T>() {
    for (const Mode mode : {Mode::blocking, Mode::nonblocking})
      choices.push_back({std::string(T::family), mode});
  });
  for (const BackendAndMode& chosen : choices) {
    const std::string name = name_ + "/" + chosen.family + "/" + std::string(name_of(chosen.mode));
    const auto sibling = [this, chosen](benchmark::State& state) { run_as(chosen, state); };
    Benchmark* added = registered_as_.family.empty()
                           ? Name(name)
                           : benchmark::RegisterBenchmark(name.c_str(), sibling)->UseManualTime();
    if (added == this) registered_as_ = chosen;
    configure(added);
    all_spread().push_back({added, chosen.family, chosen.mode});
  }
}

void Fixture::Run(benchmark::State& state) {
  run_as(registered_as_.family.empty() ? BackendAndMode{.mode = Trials::current().default_mode()}
                                       : registered_as_,
         state);
}

void Fixture::run_as(const BackendAndMode& chosen, benchmark::State& state) {
  Trials& trials = Trials::current();
  bool set_up = false;
  trials.trial(state, name_, [&] {
    running_as_ = chosen;
    const BackendChoice& choice = trials.backend_of(chosen.family);
    backend_ = &trials.open(choice, needs_);
    trials.job().set_activity(name_ + " on " + choice.name + " " +
                              std::string(name_of(chosen.mode)));
    wait_ = Wait::poll;
    for_each_transport([&]<class T>() {
      if (WaitsNatively<T> && T::family == family_of(choice.name) && chosen.mode != Mode::blocking)
        wait_ = trials.wait();
    });
    Case alike{.key = {.backend = choice.name, .mode = chosen.mode}};
    axes::wait.set(alike.key, wait_);
    const std::string untimed = why_not_timed(alike, backend_->limits(), trials.job().placement());
    if (!untimed.empty()) throw Unsupported(untimed);
    state.SetLabel(choice.name + " " + std::string(name_of(chosen.mode)) +
                   (wait_ == Wait::native ? " wait=native" : ""));
    SetUp(state);
    set_up = true;
    BenchmarkCase(state);
  });
  if (set_up) TearDown(state);
  measured_team_.reset();
  while (!teams_.empty()) teams_.pop_back();
  while (!memory_.empty()) memory_.pop_back();
  backend_ = nullptr;
}

Backend& Fixture::backend() {
  if (backend_ == nullptr) throw Error("a fixture has its back end only from SetUp to TearDown");
  return *backend_;
}

int Fixture::rank() const { return Trials::current().job().rank(); }
int Fixture::ranks() const { return Trials::current().job().size(); }

// Written to, since pages that never were all map to one, which would flatter the caches.
Buffer Fixture::allocate(std::int64_t bytes) {
  const std::size_t size = checked_size(bytes);
  const Buffer buffer = memory_.emplace_back(backend().allocate(size))->buffer().first(size);
  std::ranges::fill(buffer.as(), std::byte{0});
  return buffer;
}

Region& Fixture::expose(std::int64_t bytes) {
  Trials::current().sync_or_leave();
  std::unique_ptr<Region> made = backend().expose(checked_size(bytes));
  Region& region = *made;
  memory_.push_back(std::move(made));
  std::ranges::fill(region.buffer().as(), std::byte{0});
  region.synchronize();
  return region;
}

Team Fixture::make_team(int colour) {
  Trials::current().sync_or_leave();
  with_network(backend(), [&](auto& net) { teams_.push_back(net.split_shared(colour)); });
  return Team(teams_.back().get());
}

void Fixture::split_ranks(int colour) {
  if (measured_team_)
    throw Error("a fixture splits its ranks once; for further teams, call make_team");
  measured_team_ = make_team(colour);
  colour_ = colour;
}

void Fixture::time(benchmark::State& state, const std::function<Duration(std::size_t)>& batch) {
  Trials& trials = Trials::current();
  Job& job = trials.job();
  const auto iterations = static_cast<std::size_t>(state.max_iterations);
  const auto scratch_allocations = [&] {
    std::size_t count = 0;
    with_network(backend(), [&](auto& net) { count = net.scratch_pool().allocations(); });
    return count;
  };
  trials.sync_or_leave();
  batch(std::clamp<std::size_t>(iterations / 10, 1, 1000));
  job.barrier();
  const std::size_t when_warm = scratch_allocations();
  double elapsed = seconds(batch(iterations));
  // With more collectives in flight than the warm-up had, some took their scratch memory just now.
  if (job.any(scratch_allocations() != when_warm)) elapsed = seconds(batch(iterations));
  if (measured_team_) count_teams(state, job, colour_, elapsed / static_cast<double>(iterations));
  Trials::report(state, job.max(elapsed));
}

}  // namespace wirelap::gbench
