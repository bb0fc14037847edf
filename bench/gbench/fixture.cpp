#include <wirelap/gbench.hpp>

#include "session.hpp"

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
  std::vector<Way> ways;
  for_each_transport([&]<class T>() {
    for (const Mode mode : {Mode::blocking, Mode::nonblocking})
      ways.push_back({std::string(T::family), mode});
  });
  for (const Way& way : ways) {
    const std::string name = name_ + "/" + way.family + "/" + std::string(name_of(way.mode));
    if (own_way_.family.empty()) {
      own_way_ = way;
      configure(Name(name));
    } else {
      const auto sibling = [this, way](benchmark::State& state) { run_as(way, state); };
      configure(benchmark::RegisterBenchmark(name.c_str(), sibling)->UseManualTime());
    }
  }
}

void Fixture::Run(benchmark::State& state) {
  run_as(own_way_.family.empty() ? Way{.mode = Session::current().default_mode()} : own_way_,
         state);
}

void Fixture::run_as(const Way& way, benchmark::State& state) {
  Session& session = Session::current();
  bool set_up = false;
  session.trial(state, name_, [&] {
    way_ = way;
    const std::string& name = session.backend_name(way.family);
    backend_ = &session.open(name, needs_);
    session.job().set_activity(name_ + " on " + name);
    state.SetLabel(name + " " + std::string(name_of(way.mode)));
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

int Fixture::rank() const { return Session::current().job().rank(); }
int Fixture::ranks() const { return Session::current().job().size(); }

// Written to, since pages that never were all map to one, which would flatter the caches.
Buffer Fixture::allocate(std::int64_t bytes) {
  const std::size_t size = checked_size(bytes);
  const Buffer buffer = memory_.emplace_back(backend().allocate(size))->buffer().first(size);
  std::ranges::fill(buffer.as(), std::byte{0});
  return buffer;
}

Region& Fixture::expose(std::int64_t bytes) {
  Session::current().meet();
  std::unique_ptr<Region> made = backend().expose(checked_size(bytes));
  Region& region = *made;
  memory_.push_back(std::move(made));
  std::ranges::fill(region.buffer().as(), std::byte{0});
  region.synchronize();
  return region;
}

void Fixture::time(benchmark::State& state, const std::function<Duration(std::size_t)>& batch) {
  Session& session = Session::current();
  const auto iterations = static_cast<std::size_t>(state.max_iterations);
  session.meet();
  batch(std::clamp<std::size_t>(iterations / 10, 1, 1000));
  session.job().barrier();
  Session::report(state, session.job().max(seconds(batch(iterations))));
}

}  // namespace wirelap::gbench
