#include <fmt/format.h>

#include <map>
#include <wirelap/gbench.hpp>
#include <wirelap/results/facts.hpp>

#include "embed/trials.hpp"
#include "job/wire.hpp"
#include "plan/support.hpp"
#include "transport/staging.hpp"

namespace wirelap::gbench {
namespace {

std::size_t checked_size(std::int64_t bytes) {
  if (bytes < 0) throw Error("a buffer cannot have " + std::to_string(bytes) + " bytes");
  return static_cast<std::size_t>(bytes);
}

/// For each fixture, what it does once the command line is known.
std::vector<std::function<void(const Plan&)>>& adjustments() {
  static std::vector<std::function<void(const Plan&)>> all;
  return all;
}

bool has_variant(const Plan& plan, const std::string& family, Mode mode) {
  const auto is_own = [&](const BackendChoice& choice) { return family_of(choice.name) == family; };
  return std::ranges::any_of(plan.backends, is_own) &&
         std::ranges::count(plan.spec.settings.values(axes::mode), mode) > 0;
}

std::string in_name(MemoryKinds memory) { return "/memory:" + memory.stored().text(); }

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

void fit_fixtures_to(const Plan& plan) {
  for (const auto& adjust : std::exchange(adjustments(), {})) adjust(plan);
}

Fixture::Fixture() { UseManualTime(); }

void Fixture::SetName(const std::string& name) {
  // Unless `spread` follows, a fixture takes the first kind of memory, as it does the first back
  // end.
  adjustments().emplace_back([this](const Plan& plan) {
    const MemoryKinds memory = plan.spec.settings.value(axes::memory_kinds);
    if (!memory.has_device() || !registered_as_.family.empty()) return;
    registered_as_.memory = memory;
    Name(name_ + in_name(memory));
  });
  name_ = name;
  benchmark::Fixture::SetName(name.c_str());
}

void Fixture::spread(const std::function<void(Benchmark*)>& configure) {
  std::vector<Variant> choices;
  for_each_transport([&]<class T>() {
    for (const Mode mode : {Mode::blocking, Mode::nonblocking})
      choices.push_back({std::string(T::family), mode});
  });
  for (const Variant& chosen : choices) {
    const std::string name = name_ + "/" + chosen.family + "/" + std::string(name_of(chosen.mode));
    const auto add_sibling = [this, chosen, configure](const std::string& own_name,
                                                       MemoryKinds memory) {
      const Variant own{chosen.family, chosen.mode, memory};
      const auto run = [this, own](benchmark::State& state) { run_as(own, state); };
      Benchmark* added = benchmark::RegisterBenchmark(own_name.c_str(), run)->UseManualTime();
      configure(added);
      return added;
    };
    const bool is_first = registered_as_.family.empty();
    Benchmark* on_host = is_first ? Name(name) : add_sibling(name, {});
    if (is_first) {
      registered_as_ = chosen;
      configure(this);
    }
    adjustments().emplace_back([=](const Plan& plan) {
      std::vector<MemoryKinds> wanted = plan.spec.settings.values(axes::memory_kinds);
      if (!has_variant(plan, chosen.family, chosen.mode)) wanted.clear();
      // Google Benchmark neither lists nor runs a benchmark of this name.
      if (std::erase(wanted, MemoryKinds{}) == 0) on_host->Name("DISABLED_");
      for (const MemoryKinds memory : wanted) add_sibling(name + in_name(memory), memory);
    });
  }
}

void Fixture::Run(benchmark::State& state) {
  Variant chosen = registered_as_;
  if (chosen.family.empty()) chosen.mode = Trials::current().default_mode();
  run_as(chosen, state);
}

void Fixture::run_as(const Variant& chosen, benchmark::State& state) {
  Trials& trials = Trials::current();
  bool set_up = false;
  trials.trial(state, name_, [&] {
    running_as_ = chosen;
    const BackendChoice& choice = trials.backend_of(chosen.family);
    Needs needs = needs_;
    needs.buffers = chosen.memory;
    backend_ = &trials.open(choice, needs);
    trials.job().set_activity(name_ + " on " + choice.name + " " +
                              std::string(name_of(chosen.mode)));
    wait_ = Wait::poll;
    for_each_transport([&]<class T>() {
      if (WaitsNatively<T> && T::family == family_of(choice.name) && chosen.mode != Mode::blocking)
        wait_ = trials.wait();
    });
    Case alike{.key = {.backend = choice.name, .mode = chosen.mode}};
    axes::wait.set(alike.key, wait_);
    const Reason untimed = why_not_timed(alike, backend_->limits(), trials.job().placement());
    if (!untimed.empty()) throw Unsupported(untimed);
    label_ = choice.name + " " + std::string(name_of(chosen.mode)) +
             (wait_ == Wait::native ? " wait=native" : "");
    if (chosen.memory.has_device())
      label_ += fmt::format(" {}={}", facts::device_path.name,
                            facts::device_path.text(backend_->describe(), "unknown"));
    state.SetLabel(label_);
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

// The buffer is written to, since untouched pages all map to one, which would flatter the caches.
Buffer Fixture::allocate(std::int64_t bytes, MemoryKind kind) {
  const std::size_t size = checked_size(bytes);
  const Buffer buffer =
      memory_.emplace_back(backend().allocate_in(kind, size))->buffer().first(size);
  fill_memory(buffer, std::byte{0});
  return buffer;
}

Region& Fixture::expose(std::int64_t bytes) {
  Trials::current().sync_or_leave();
  std::unique_ptr<Region> made = backend().expose_in(own_kind(), checked_size(bytes));
  Region& region = *made;
  memory_.push_back(std::move(made));
  fill_memory(region.buffer(), std::byte{0});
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
  const auto is_on_device = [](const auto& memory) {
    return detail::is_on_device(memory->buffer());
  };
  if (running_as_.memory.has_device() && !job.any(std::ranges::any_of(memory_, is_on_device)))
    throw Unsupported("this fixture has no buffer where --memory says; take them from allocate");
  const std::size_t staged_before = detail::staged_combinations();
  batch(std::clamp<std::size_t>(iterations / 10, 1, 1000));
  job.barrier();
  const std::size_t when_warm = scratch_allocations();
  double elapsed = seconds(batch(iterations));
  // With more collectives in flight than the warm-up had, some took their scratch memory just now.
  if (job.any(scratch_allocations() != when_warm)) elapsed = seconds(batch(iterations));
  if (running_as_.memory.has_device() && job.any(detail::staged_combinations() != staged_before))
    state.SetLabel(fmt::format("{} {}={}", label_, facts::reduced_on.name,
                               facts::reduced_on.to_stored(ReducedOn::host).text()));
  if (measured_team_) count_teams(state, job, colour_, elapsed / static_cast<double>(iterations));
  Trials::report(state, job.max(elapsed));
}

}  // namespace wirelap::gbench
