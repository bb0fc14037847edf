#include "session.hpp"

#include <fmt/format.h>

#include <array>

namespace wirelap::gbench {
namespace {

Session* the_session = nullptr;

/// Unwinds a trial that another rank has left.
struct Left {};
/// A failure that every rank has seen, with nothing in flight.
struct AgreedFailure : Error {
  using Error::Error;
};

template <class State>
bool is_skipping(const State& state) {
  if constexpr (requires { state.skipped(); }) {
    return state.skipped();
  } else {
    return state.error_occurred();
  }
}

template <class State>
void skip(State& state, const std::string& reason) {
  const std::string message = std::string(skip_prefix) + reason;
  if constexpr (requires { state.SkipWithMessage(message); }) {
    state.SkipWithMessage(message);
  } else {
    state.SkipWithError(message.c_str());
  }
}

/// As in "latency/send/mpi/nonblocking/8/window:4".
std::string benchmark_name(const CaseKey& key) {
  std::string name = fmt::format("{}/{}/{}/{}", key.test, key.op, key.backend, name_of(key.mode));
  if (key.bytes) name += fmt::format("/{}", *key.bytes);
  for (const auto& [param, value] : key.params) name += fmt::format("/{}:{}", param, value.text());
  return name;
}

void add_counters(benchmark::State& state, const Row& row) {
  const double total = static_cast<double>(state.iterations()) * row.value("time").value_or(0);
  const auto in_total = [&](double per_second) { return std::llround(per_second * total); };
  state.SetItemsProcessed(row.value("rate") ? in_total(row.value("rate").value_or(0))
                                            : state.iterations());
  if (row.key.bytes) {
    state.SetBytesProcessed(row.value("bandwidth")
                                ? in_total(row.value("bandwidth").value_or(0))
                                : state.iterations() * static_cast<std::int64_t>(*row.key.bytes));
  }
  for (const auto& [name, metric] : row.metrics) {
    // A counter of zero would put a NaN, which is not JSON, among the repetitions' statistics.
    if (name != "time" && metric.value.value_or(0) != 0) state.counters[name] = *metric.value;
  }
}

}  // namespace

Session::Session(cli::Membership& member, const Registry& registry,
                 const std::vector<BackendChoice>& backends, Mode mode)
    : member_(member), mode_(mode), runner_(member.job(), registry, backends) {
  for (const BackendChoice& choice : backends) names_.push_back(choice.name);
  the_session = this;
  member_.watchdog().pause(true);
}

Session::~Session() { the_session = nullptr; }

Session& Session::current() {
  if (the_session == nullptr)
    throw Error("a wirelap fixture needs wirelap::gbench::run in place of BENCHMARK_MAIN");
  return *the_session;
}

const std::string& Session::backend_name(const std::string& family) const {
  for (const std::string& name : names_) {
    if (family.empty() || family_of(name) == family) return name;
  }
  throw Unsupported("--backend leaves out " + family);
}

Backend& Session::open(const std::string& name, Needs needs) {
  prepared_ = nullptr;
  Backend& backend = runner_.open(name, needs);
  if (const std::string why = backend.limits().lacking(needs); !why.empty()) throw Unsupported(why);
  return backend;
}

Session::Meeting Session::gather(bool left, bool skipping) {
  const double nobody = job().size();
  std::array values{left ? 0.0 : 1.0, left ? 1.0 : 0.0, skipping ? -job().rank() : -nobody,
                    trial_mark_, -trial_mark_};
  job().reduce(values, Reduction::max);
  if (values[3] != -values[4]) {
    throw Error(
        "the ranks are in different benchmarks or at different counts of iterations; register "
        "the same benchmarks on all, and keep their manual time");
  }
  return {values[0] == 0, values[1] > 0, static_cast<int>(-values[2])};
}

void Session::meet() {
  if (gather(false, false).any_left) throw Left();
}

void Session::trial(benchmark::State& state, const std::string& name,
                    const std::function<void()>& body) {
  try {
    if (state.threads() != 1)
      throw UsageError(name + ": a wirelap fixture runs in one thread per rank");
    member_.watchdog().pause(false);
    job().set_activity(name);
    const std::size_t mark =
        std::hash<std::string>()(fmt::format("{} {}", name, state.max_iterations));
    trial_mark_ = static_cast<double>(1 + mark % 1'000'000'007);
    bool cut_short = false;
    try {
      meet();
      body();
    } catch (const Left&) {
      cut_short = true;
    } catch (const Unsupported& reason) {
      skip(state, reason.what());
    } catch (const AgreedFailure& failure) {
      failed_ = true;
      state.SkipWithError(failure.what());
    }
    if (!cut_short && !is_skipping(state) && state.iterations() == 0) {
      failed_ = true;
      state.SkipWithError("the benchmark returned without calling measure");
    }
    Meeting meeting{};
    while (!meeting.all_left) meeting = gather(true, is_skipping(state));
    if (!is_skipping(state) && (cut_short || meeting.first_skipping < job().size())) {
      skip(state,
           fmt::format("rank {} skipped this benchmark, or failed in it", meeting.first_skipping));
    }
    member_.watchdog().pause(true);
  } catch (const std::exception& error) {
    member_.watchdog().end(exit_code_of(error),
                           fmt::format("rank {}, in {}: {}", job().rank(), name, error.what()));
  }
}

void Session::report(benchmark::State& state, double seconds) {
  // Google Benchmark would raise the iterations for ever.
  constexpr benchmark::IterationCount plenty = 100'000;
  if (seconds <= 0 && state.max_iterations >= plenty) throw Unsupported("too short for the clock");
  while (state.KeepRunningBatch(state.max_iterations))
    state.SetIterationTime(std::max(seconds, 0.0));
}

void Session::run_case(benchmark::State& state, const Group& group, const std::string& name) {
  trial(state, name, [&] {
    if (std::exchange(prepared_, &group) != &group) runner_.prepare(group);
    const auto iterations = static_cast<std::size_t>(state.max_iterations);
    for (Subject& subject : runner_.subjects())
      runner_.sampler().sample_once(subject, iterations, group.sampling);
    const Row row = runner_.conclude(group).front();
    if (row.status == Status::skipped) throw Unsupported(row.reason);
    if (row.status == Status::failed) throw AgreedFailure(row.reason);
    report(state, row.value("time").value_or(0) * static_cast<double>(iterations));
    add_counters(state, row);
  });
}

std::vector<Row> Session::measure(const Group& group) {
  prepared_ = nullptr;
  return runner_.measure(group);
}

void Session::add_cases(std::span<const Group> plan,
                        const std::function<void(Benchmark*)>& configure) {
  for (const Group& group : plan) {
    for (const Case& planned : group.cases) {
      Group alone{{planned}, group.sampling, group.needs};
      alone.cases.front().baselines.clear();
      const std::string name = benchmark_name(planned.key);
      Benchmark* added =
          benchmark::RegisterBenchmark(name.c_str(), [this, alone, name](benchmark::State& state) {
            run_case(state, alone, name);
          })->UseManualTime();
      if (configure) configure(added);
    }
  }
}

void Session::close() {
  member_.watchdog().pause(false);
  job().set_activity("ending the benchmarks");
  trial_mark_ = 0;
  gather(true, false);
  runner_.close();
}

}  // namespace wirelap::gbench
