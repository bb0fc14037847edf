#include "measure/sampler.hpp"

#include "measure/rows.hpp"
#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {
namespace {

using namespace std::chrono_literals;

/// Spends `cost(batch)` of virtual time on each operation, and logs its batches by `name`.
class Scripted final : public CaseKernel {
 public:
  Scripted(sim::Fabric& fabric, std::function<Duration(int)> cost, std::string& log, char name)
      : fabric_(fabric), cost_(std::move(cost)), log_(log), name_(name) {}

  std::optional<std::string> check() override {
    ++checks;
    return std::nullopt;
  }

  Reading run(std::size_t iterations, std::span<double> laps) override {
    const Duration each = cost_(batches_++);
    fabric_.compute(each * iterations);
    for (std::size_t lap = 0; lap < laps.size(); ++lap)
      laps[lap] = static_cast<double>(lap % 1000 + 1);
    log_ += name_;
    return {each * iterations, static_cast<double>(iterations)};
  }

  int checks = 0;

 private:
  sim::Fabric& fabric_;
  std::function<Duration(int)> cost_;
  std::string& log_;
  char name_;
  int batches_ = 0;
};

ActiveCase scripted(sim::Fabric& fabric, CaseState& state, std::function<Duration(int)> cost,
                    std::string& log, char name = 'a') {
  auto kernel = std::make_unique<Scripted>(fabric, std::move(cost), log, name);
  state.traits = kernel->traits();
  return {{}, state, std::move(kernel)};
}

/// Each rank's view of one case whose operations cost `cost(rank, batch)`.
std::vector<CaseState> sampled(const Sampling& sampling,
                               const std::function<Duration(int, int)>& cost) {
  sim::Fabric fabric(3, {});
  std::vector<CaseState> by_rank(3);
  sim::run_job(fabric, [&](Job& job) {
    std::string log;
    ActiveCase active = scripted(
        fabric, by_rank[static_cast<std::size_t>(job.rank())],
        [&](int batch) { return cost(job.rank(), batch); }, log);
    Batches batches(job);
    prepare(batches, {&active, 1}, sampling);
    sample(batches, {&active, 1}, sampling);
  });
  return by_rank;
}

}  // namespace

TEST_CASE("ranks of different speeds agree on the counts, and the slowest one's time counts") {
  const auto ranks = sampled({}, [](int rank, int) { return 1us * (rank + 1); });
  for (const CaseState& state : ranks) {
    CHECK(state.iterations == ranks[0].iterations);
    CHECK(state.slowest.at("time") == ranks[2].own.at("time"));
    CHECK(state.slowest.at("time").size() == 10);
    CHECK(state.slowest.at("time")[0] == exactly(3e-6));
    CHECK(state.mean.at("time")[0] == exactly(2e-6));
  }
  for (const double time : ranks[0].own.at("time")) CHECK(time == exactly(1e-6));
}

TEST_CASE("noise buys rounds, up to the cap on time") {
  const CaseState noisy =
      sampled({}, [](int, int batch) { return 1000ns + 100ns * (batch * 7 % 5); })[0];
  const double time = static_cast<double>(noisy.slowest.at("time").size()) * noisy.cost;
  CHECK(time > 0.020);
  CHECK(time <= 0.030);
}

TEST_CASE("ten samples override the cap, and a batch lasts a thousand ticks of the clock") {
  CHECK(sampled({}, [](int, int) { return 1s; })[0].slowest.at("time").size() == 10);
  CHECK(sampled({.time = 1us}, [](int, int) { return 1ns; })[0].iterations >= 1000);
}

TEST_CASE("a stall in the pilot does not leave the batches short") {
  CHECK(sampled({}, [](int, int batch) { return batch == 1 ? 5ms : 1us; })[0].iterations > 100);
}

TEST_CASE("tails come from single operations") {
  const Metrics tail =
      sampled({.iterations = 1000, .samples = 2, .tail = true}, [](int, int) { return 1us; })[0]
          .extras;
  CHECK(tail.at("p50").value == 500);
  CHECK(tail.at("p99").value == 990);
  CHECK(tail.at("p999").value == 999);
  CHECK(tail.at("max").value == 1000);
}

TEST_CASE("rounds interleave the cases, and each follows each equally often") {
  sim::Fabric fabric(1, {});
  std::string log;
  sim::run_job(fabric, [&](Job& job) {
    std::array<CaseState, 3> states;
    std::vector<ActiveCase> cases;
    for (char name = 'a'; CaseState& state : states)
      cases.push_back(scripted(fabric, state, [](int) { return 1us; }, log, name++));
    Batches batches(job);
    sample(batches, cases, {.iterations = 5, .samples = 4, .warmup = 0});
  });
  CHECK(log == "abccbabcaacb");
}

TEST_CASE("a later kernel adds samples without a pilot, and the row needs no kernel") {
  sim::Fabric fabric(1, {});
  sim::run_job(fabric, [&](Job& job) {
    Batches batches(job);
    CaseState state;
    std::string log;
    const auto visit = [&](Duration cost, char name) {
      ActiveCase active = scripted(fabric, state, [=](int) { return cost; }, log, name);
      batches.forget_current();
      prepare(batches, {&active, 1}, {});
      sample(batches, {&active, 1}, {});
      return static_cast<const Scripted&>(*active.kernel).checks;
    };
    CHECK(visit(1us, 'a') > 1);
    const std::size_t iterations = state.iterations;
    const int checks = visit(3us, 'b');
    CHECK(checks > 0);
    // One batch to warm up, ten samples, each after its lead-in, and a step for each check.
    CHECK(std::ranges::count(log, 'b') == 1 + 2 * 10 + checks);

    const Row row =
        make_rows(job, {.cases = {{}}}, {&state, 1}, std::array{BackendChoice{""}}).at(0);
    CHECK(row.samples.size() == 20);
    CHECK(row.resolved.at("iterations") == Value(iterations));
    CHECK(row.verified == true);
    CHECK(value(row, "time") == exactly(2e-6));
  });
}

TEST_CASE("a later pass runs only whole steps, unless the kernel takes less") {
  struct Stepping final : CaseKernel {
    Stepping(bool takes_parts, std::size_t& least) : parts(takes_parts), fewest(least) {}
    [[nodiscard]] CaseTraits traits() const override {
      return {.step = 4, .takes_part_steps = parts, .checks = 0};
    }
    Reading run(std::size_t iterations, std::span<double> /*laps*/) override {
      fewest = std::min(fewest, iterations);
      return {};
    }
    bool parts;
    std::size_t& fewest;
  };
  const bool parts = GENERATE(false, true);
  std::size_t fewest = SIZE_MAX;
  sim::Fabric fabric(1, {});
  sim::run_job(fabric, [&](Job& job) {
    auto kernel = std::make_unique<Stepping>(parts, fewest);
    CaseState state{.traits = kernel->traits(), .prepared = true};
    ActiveCase active{
        .key = {}, .state = state, .kernel = std::move(kernel), .has_new_memory = false};
    Batches batches(job);
    prepare(batches, {&active, 1}, {});
  });
  CHECK(fewest == (parts ? 1 : 4));
}

TEST_CASE("a series that the traits do not name is an error") {
  CaseState state{.traits = CaseTraits{.series = {"named"}}};
  Reading reading;
  Batches::record(state, reading);
  CHECK(state.own.at("named") == std::vector{Reading::not_timed});
  reading.set("mistyped", 1);
  CHECK_THROWS_WITH(Batches::record(state, reading), says("'mistyped'"));
}

TEST_CASE("a reading keeps the last value of each series, and refuses a ninth") {
  Reading reading;
  for (const char* name : {"a", "b", "c", "d", "e", "f", "g", "h"}) reading.set(name, 1);
  reading.set("b", 2);
  CHECK(reading.get("b") == 2);
  CHECK_THROWS_WITH(reading.set("i", 1), says("at most eight"));
}

TEST_CASE("a kernel that forgets its data check does not pass as verified") {
  struct Forgetful final : CaseKernel {
    Reading run(std::size_t /*iterations*/, std::span<double> /*laps*/) override { return {}; }
  } kernel;
  CHECK(kernel.traits().checks == 1);
  CHECK_THROWS_WITH(kernel.check(), says("must override `check`"));
}

}  // namespace wirelap::test
