#include "measure/sampler.hpp"

#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {
namespace {

using namespace std::chrono_literals;

/// Spends `cost(batch)` of virtual time on each operation, and logs its batches by `name`.
class Scripted final : public Kernel {
 public:
  Scripted(sim::Fabric& fabric, std::function<Duration(int)> cost, std::string& log, char name)
      : fabric_(fabric), cost_(std::move(cost)), log_(log), name_(name) {}

  Timing run(std::size_t iterations, std::span<double> laps) override {
    const Duration each = cost_(batches_++);
    fabric_.compute(each * iterations);
    for (std::size_t lap = 0; lap < laps.size(); ++lap)
      laps[lap] = static_cast<double>(lap % 1000 + 1);
    log_ += name_;
    Timing timing{.elapsed = seconds(each * iterations)};
    timing.lanes[0] = seconds(each);
    return timing;
  }

 private:
  sim::Fabric& fabric_;
  std::function<Duration(int)> cost_;
  std::string& log_;
  char name_;
  int batches_ = 0;
};

/// Each rank's view of one subject whose operations cost `cost(rank, batch)`.
std::vector<Subject> sampled(const Sampling& sampling,
                             const std::function<Duration(int, int)>& cost) {
  sim::Fabric fabric(3, {});
  std::vector<Subject> by_rank(3);
  sim::run_job(fabric, [&](Job& job) {
    std::string log;
    Scripted kernel(fabric, [&](int batch) { return cost(job.rank(), batch); }, log, 'a');
    Subject& subject = by_rank[static_cast<std::size_t>(job.rank())] = {.kernel = &kernel};
    Sampler sampler(job);
    sampler.prepare(subject, sampling);
    sampler.sample({&subject, 1}, sampling);
  });
  return by_rank;
}

}  // namespace

TEST_CASE("ranks of different speeds agree on the counts, and the slowest one's time counts") {
  const auto ranks = sampled({}, [](int rank, int) { return 1us * (rank + 1); });
  for (const Subject& subject : ranks) {
    CHECK(subject.iterations == ranks[0].iterations);
    CHECK(subject.slowest[0] == std::vector(10, 3e-6));
    CHECK(subject.mean[0][0] == exactly(2e-6));
  }
  CHECK(ranks[0].own[0] == std::vector(10, 1e-6));
}

TEST_CASE("noise buys rounds, up to the cap on time") {
  const Subject noisy =
      sampled({}, [](int, int batch) { return 1000ns + 100ns * (batch * 7 % 5); })[0];
  const double time = static_cast<double>(noisy.slowest[0].size()) * noisy.cost;
  CHECK(time > 0.020);
  CHECK(time <= 0.030);
}

TEST_CASE("ten samples override the cap, and a batch lasts a thousand ticks of the clock") {
  CHECK(sampled({}, [](int, int) { return 1s; })[0].slowest[0].size() == 10);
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
    const auto cost = [](int) { return 1us; };
    std::array<Scripted, 3> kernels{
        {{fabric, cost, log, 'a'}, {fabric, cost, log, 'b'}, {fabric, cost, log, 'c'}}};
    std::vector<Subject> subjects;
    for (Scripted& kernel : kernels) subjects.push_back({.kernel = &kernel});
    Sampler(job).sample(subjects, {.iterations = 5, .samples = 4, .warmup = 0});
  });
  CHECK(log == "abccbabcaacb");
}

}  // namespace wirelap::test
