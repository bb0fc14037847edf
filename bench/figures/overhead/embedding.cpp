// What Google Benchmark's fixtures and the Asio bridge add to a case.

#include <wirelap/asio.hpp>
// wirelap/asio.hpp comes first: it includes <utility>, which Boost 1.74's Asio needs.
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <wirelap/gbench.hpp>

#include "by_hand.hpp"
#include "embed/trials.hpp"

namespace wirelap::overhead {
namespace {

namespace asio = boost::asio;

constexpr std::size_t round_trips = 5000;

template <Messaging Net>
Task round_trip(Net& net, Buffer out, Buffer in, std::size_t rounds) {
  Window window(net);
  Reading unused;
  const int peer = 1 - net.rank();
  const detail::FixedMessage message{op::Send{peer, out}, op::Receive{peer, in}};
  co_await detail::ping_pong(net, window, peer, net.rank() == 0, message, rounds, {}, unused);
}

class PingPong final : public gbench::Fixture {
 public:
  PingPong() { SetName("fixture"); }
  void BenchmarkCase(benchmark::State& state) override {
    const Buffer out = allocate(8);
    const Buffer in = allocate(8);
    measure(state, [&](auto& net, std::size_t rounds) { return round_trip(net, out, in, rounds); });
  }
};

/// Keeps each run's seconds per iteration.
struct Times final : benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs)
      values.push_back(run.real_accumulated_time / static_cast<double>(run.iterations));
  }
  std::vector<double> values;
};

template <Messaging Net>
asio::awaitable<void> exchange_bridged(asio::io_context& io, Net& net, const op::Exchange& step) {
  AsioBridge bridge(io.get_executor(), net);
  for (std::size_t round = 0; round < round_trips; ++round) {
    co_await bridge.async_await(net.perform(step), asio::use_awaitable);
  }
}

template <Messaging Net>
Task exchange_directly(Net& net, const op::Exchange& step) {
  for (std::size_t round = 0; round < round_trips; ++round) co_await net.perform(step);
}

void compare_bridge(Job& job, Backend& backend, const std::string& name) {
  const auto memory = backend.allocate(128);
  const int peer = 1 - job.rank();
  const op::Exchange step{{peer, memory->buffer().first(8)}, {peer, memory->buffer().slice(64, 8)}};
  std::vector<double> added;
  with_network(backend, [&](auto& net) {
    net.set_mode(Mode::nonblocking);
    asio::io_context io(1);
    const auto time = [&](auto loop) {
      line_up(net);
      return job.max(timed(round_trips, loop).time);
    };
    for (int round = 0; round < 21; ++round) {
      const double direct = time([&] { net.run(exchange_directly(net, step)); });
      added.push_back(time([&] {
                        asio::co_spawn(io, exchange_bridged(io, net, step), asio::detached);
                        io.restart();
                        io.run();
                      }) -
                      direct);
    }
  });
  print_figure(job, "ns that the Asio bridge adds to an exchange on " + name, 1e9 * median(added));
}

}  // namespace

void compare_embedding(const Registry& registry, cli::RankProcess& process,
                       const std::string& name) {
  Job& job = process.job();
  RunSpec spec{.tests = {"latency"}};
  spec.settings.set(axes::backend, {name}).set(axes::op, {"send"}).set(axes::sizes, {8});
  spec.settings.set(axes::mode, {Mode::nonblocking})
      .set(axes::samples, {1})
      .set(axes::iterations, {round_trips});
  Session session(registry, job);
  const Plan plan = session.plan(spec);
  gbench::Trials trials(process, session, plan, Mode::nonblocking);
  PingPong fixture;
  trials.add_cases([](gbench::Benchmark* added) { added->Iterations(round_trips); });
  benchmark::RegisterBenchmark("fixture", [&](benchmark::State& state) { fixture.Run(state); })
      ->UseManualTime()
      ->Iterations(round_trips);

  Times own;
  Times unused;
  Times built_in;
  std::vector<double> run;
  for (int round = 0; round < 101; ++round) {
    run.push_back(session.run(plan).rows.front().value("time").value_or(0));
    // `Session::run` has closed the back end. Google Benchmark's trials of growing length would
    // warm up the reopened one; with a fixed count, one discarded trial does that instead.
    benchmark::RunSpecifiedBenchmarks(&unused, "^latency");
    benchmark::RunSpecifiedBenchmarks(&built_in, "^latency");
    benchmark::RunSpecifiedBenchmarks(&own, "^fixture");
    own.values.back() /= 2;
  }
  print_figure(job, "wirelap-gbench over wirelap run on " + name,
               ratio_metric(built_in.values, run).value.value_or(0), 0.95, 1.05);
  print_figure(job, "a fixture over wirelap run on " + name,
               ratio_metric(own.values, run).value.value_or(0), 0.95, 1.05);
  compare_bridge(job, session.open(plan.backends.front()), name);
  trials.close();
  benchmark::ClearRegisteredBenchmarks();
}

}  // namespace wirelap::overhead
