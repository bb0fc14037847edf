#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <wirelap/results/statistics.hpp>

#include "support/catch.hpp"

namespace wirelap::test {
namespace {

std::vector<double> one_to(std::size_t count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

/// The share of intervals that hold the true median, 1, of a log-normal AR(1) series.
double coverage(std::size_t count, double correlation) {
  constexpr int trials = 2000;
  std::mt19937_64 random(count);
  std::normal_distribution noise;
  int covered = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<double> values(count);
    double state = noise(random);
    for (double& value : values) {
      state = correlation * state + std::sqrt(1 - correlation * correlation) * noise(random);
      value = std::exp(state);
    }
    const Interval interval = median_interval(values).value();
    covered += interval.low <= 1 && 1 <= interval.high ? 1 : 0;
  }
  return static_cast<double>(covered) / trials;
}

}  // namespace

TEST_CASE("the interval of independent values is the binomial one") {
  CHECK(!median_interval(one_to(5)));
  // From tables of the sign test: the ranks of the 95% interval's ends.
  for (const auto& [count, low] : {std::pair{6, 1}, {10, 2}, {20, 6}, {100, 40}}) {
    std::vector<double> zigzag;
    for (int i = 1; i <= count / 2; ++i) zigzag.insert(zigzag.end(), {1.0 * i, 1.0 + count - i});
    const Interval interval = median_interval(zigzag).value();
    CHECK(interval.low == low);
    CHECK(interval.high == count + 1 - low);
  }
}

TEST_CASE("the interval covers the median of skewed and autocorrelated data") {
  for (const std::size_t count : {10U, 30U, 100U}) {
    CHECK(coverage(count, 0) >= 0.94);
    CHECK(coverage(count, 0.5) >= 0.91);
  }
  CHECK(coverage(100, 0) <= 0.985);
  CHECK(coverage(100, 0.8) >= 0.92);
  CHECK(coverage(400, 0.95) >= 0.92);
}

TEST_CASE("a summary scales with its values, and its interval holds its median") {
  std::mt19937_64 random(4);
  std::lognormal_distribution draw;
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<double> values(6 + random() % 60);
    std::ranges::generate(values, [&] { return draw(random); });
    std::vector<double> doubled = values;
    for (double& value : doubled) value *= 2;
    const Metric plain = time_metric(values);
    const double middle = plain.value.value();
    REQUIRE(std::ranges::count_if(values, [&](double v) { return v < middle; }) ==
            std::ssize(values) / 2);
    REQUIRE(plain.ci.value().low <= middle);
    REQUIRE(plain.ci.value().high >= middle);
    REQUIRE(time_metric(doubled).ci.value().high == 2 * plain.ci.value().high);
    REQUIRE(ratio_metric(doubled, values).value == 2);
    REQUIRE(per_second(1, plain, "1/s").ci.value().low == 1 / plain.ci.value().high);
  }
}

TEST_CASE("a stall is no end of the interval of a few passes that differ") {
  Series times;
  for (const double level : {1.0, 1.01, 1.02, 1.03}) {
    for (int sample = 0; sample < 10; ++sample) times.push_back(level + 1e-4 * sample);
    times.end_pass();
  }
  times[5] = 50;
  REQUIRE(!passes_agree(times));
  CHECK(median_interval(times).value().high == Approx(1.035).margin(0.005));
}

TEST_CASE("a stall moves the mean and not the median") {
  const Metric metric = time_metric(std::vector<double>{1, 1, 1, 1, 96});
  CHECK(metric.value == 1);
  CHECK(metric.mean == 20);
  CHECK(!time_metric(std::vector<double>{1, NAN}).value);
}

TEST_CASE("a percentile needs a value beyond it") {
  CHECK(percentile(one_to(1000), 0.999) == 999);
  CHECK(percentile(one_to(100), 0.99) == 99);
  CHECK(percentile(one_to(100), 1) == 100);
  CHECK(!percentile(one_to(999), 0.999));
}

}  // namespace wirelap::test
