#include <wirelap/gbench.hpp>

#include "gbench/trials.hpp"
#include "plan/support.hpp"

namespace wirelap::gbench {
namespace {

std::size_t checked_size(std::int64_t bytes) {
  if (bytes < 0) throw Error("a buffer cannot have " + std::to_string(bytes) + " bytes");
  return static_cast<std::size_t>(bytes);
}

}  // namespace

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
    if (registered_as_.family.empty()) {
      registered_as_ = chosen;
      configure(Name(name));
    } else {
      const auto sibling = [this, chosen](benchmark::State& state) { run_as(chosen, state); };
      configure(benchmark::RegisterBenchmark(name.c_str(), sibling)->UseManualTime());
    }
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
    trials.job().set_activity(name_ + " on " + choice.name);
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

void Fixture::time(benchmark::State& state, const std::function<Duration(std::size_t)>& batch) {
  Trials& trials = Trials::current();
  const auto iterations = static_cast<std::size_t>(state.max_iterations);
  trials.sync_or_leave();
  batch(std::clamp<std::size_t>(iterations / 10, 1, 1000));
  trials.job().barrier();
  Trials::report(state, trials.job().max(seconds(batch(iterations))));
}

}  // namespace wirelap::gbench
