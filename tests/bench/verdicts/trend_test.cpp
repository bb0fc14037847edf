#include "verdicts/trend.hpp"

#include <cmath>
#include <random>

#include "support/catch.hpp"

namespace wirelap::test {
namespace {

/// Seeded noise that is the same with every standard library.
class NightlyNoise {
 public:
  explicit NightlyNoise(unsigned seed) : engine_(seed) {}

  double uniform() { return static_cast<double>(engine_()) / 4294967296.0; }
  /// A factor around 1, with this standard deviation.
  double jitter(double spread) {
    return std::exp(2 * spread * (uniform() + uniform() + uniform() - 1.5));
  }

 private:
  std::mt19937 engine_;
};

History nightly(std::size_t nights, std::size_t cases,
                const std::function<double(std::size_t night, std::size_t which)>& time_of) {
  History history;
  history.cases.resize(cases, {.metric = "time", .unit = "s"});
  for (std::size_t night = 0; night < nights; ++night) {
    history.occasions.push_back({static_cast<std::time_t>(night) * 86400});
    for (std::size_t which = 0; which < cases; ++which) {
      history.cases[which].occasions.push_back(night);
      history.cases[which].figures.push_back(time_of(night, which));
    }
  }
  return history;
}

std::vector<std::size_t> nights_of_changes(const CaseTrend& own) {
  std::vector<std::size_t> nights;
  for (const Level& level : std::span(own.levels).subspan(1)) nights.push_back(level.begin);
  return nights;
}

bool has_alarm(const CaseTrend& own) {
  return own.levels.size() > 1 || own.latest == CaseTrend::worse || own.latest == CaseTrend::better;
}

}  // namespace

TEST_CASE("on two levels of speed, trend raises a false alarm in at most 5% of histories") {
  const std::size_t nights = GENERATE(8U, 14U, 60U);
  const std::size_t cases = GENERATE(1U, 40U);
  const bool together = GENERATE(false, true);
  constexpr unsigned histories = 150;
  unsigned alarms = 0;
  for (unsigned seed = 0; seed < histories; ++seed) {
    NightlyNoise noise(seed);
    const double slow_share = 0.05 + 0.5 * noise.uniform();
    double level = 1;
    const History history = nightly(nights, cases, [&](std::size_t /*night*/, std::size_t which) {
      if (which == 0 || !together) level = noise.uniform() < slow_share ? 3 : 1;
      return level * noise.jitter(0.04);
    });
    if (std::ranges::any_of(trend_of(history, 0.05).cases, has_alarm)) ++alarms;
  }
  CAPTURE(nights, cases, together);
  CHECK(alarms <= histories / 20);
}

TEST_CASE("trend dates a step of 20% to the day on a steady series, among many other cases") {
  const auto [nights, step] = GENERATE(
      table<std::size_t, std::size_t>({{8, 4}, {12, 7}, {30, 20}, {30, 3}, {90, 86}, {200, 77}}));
  for (unsigned seed = 0; seed < 5; ++seed) {
    NightlyNoise noise(seed);
    const History history =
        nightly(nights, 20, [&, first = step](std::size_t night, std::size_t which) {
          return (which == 7 && night >= first ? 1.2 : 1) * noise.jitter(0.015);
        });
    const Trend trend = trend_of(history, 0.05);
    CAPTURE(nights, step, seed);
    CHECK(nights_of_changes(trend.cases[7]) == std::vector{step});
    CHECK(trend.cases[7].levels.back().ratio == Approx(1.2).epsilon(0.04));
    CHECK(std::ranges::count_if(trend.cases, has_alarm) == 1);
    CHECK(!trend.passes());
    CHECK(trend_of(history, 0.3).passes());
  }
}

TEST_CASE("a case is worse now if any earlier level was better") {
  const auto trend_with = [](const std::vector<double>& levels, Better better = Better::lower) {
    NightlyNoise noise(1);
    History history = nightly(12 * levels.size(), 1, [&](std::size_t night, std::size_t /*which*/) {
      return levels[night / 12] * noise.jitter(0.01);
    });
    history.cases[0].better = better;
    const CaseTrend own = trend_of(history, 0.05).cases[0];
    return std::pair(nights_of_changes(own), own.worse_from.value_or(0));
  };
  using Found = std::pair<std::vector<std::size_t>, std::size_t>;
  CHECK(trend_with({1, 2, 1}) == Found{{12, 24}, 0});
  CHECK(trend_with({2, 1, 2}) == Found{{12, 24}, 2});
  CHECK(trend_with({1, 3, 2}) == Found{{12, 24}, 1});
  CHECK(trend_with({1, 1.03, 1.03}) == Found{{}, 0});
  CHECK(trend_with({1, 1, 1, 1, 1, 1, 1.5, 1, 1, 1, 1, 1, 1}) == Found{{72, 84}, 0});
  CHECK(trend_with({1, 2}, Better::higher) == Found{{12}, 0});
  CHECK(trend_with({2, 1}, Better::higher) == Found{{12}, 1});
}

TEST_CASE("trend sees a step through two levels of speed, and a tenfold one in any history") {
  NightlyNoise noise(3);
  const History noisy = nightly(200, 1, [&](std::size_t night, std::size_t /*which*/) {
    return (night >= 120 ? 1.5 : 1) * (noise.uniform() < 0.3 ? 3 : 1) * noise.jitter(0.02);
  });
  const CaseTrend own = trend_of(noisy, 0.05).cases[0];
  REQUIRE(own.levels.size() == 2);
  CHECK(own.levels[1].begin == Approx(120).margin(4));
  CHECK(own.levels[1].ratio == Approx(1.5).epsilon(0.05));
  for (std::size_t step = 1; step < 8; ++step) {
    const History history = nightly(8, 1, [&](std::size_t night, std::size_t /*which*/) {
      return (night >= step ? 30 : 1) * (night % 3 == 0 ? 2.5 : 1.0);
    });
    const CaseTrend brief = trend_of(history, 0.05).cases[0];
    CAPTURE(step);
    CHECK(brief.is_worse());
    CHECK(nights_of_changes(brief) == (step < 7 ? std::vector{step} : std::vector<std::size_t>{}));
  }
}

TEST_CASE("the latest launch is out of line beyond all earlier ones, but not at a known level") {
  const auto latest = [](std::size_t nights, std::size_t bad_nights, double factor,
                         double slow_level = 1) {
    NightlyNoise noise(2);
    const History history = nightly(nights, 20, [&](std::size_t night, std::size_t which) {
      if (which == 0 && night + bad_nights >= nights) return factor;
      return (night % 4 == 1 ? slow_level : 1) * noise.jitter(0.01);
    });
    return trend_of(history, 0.05).cases[0].latest;
  };
  CHECK(latest(30, 1, 1.2) == CaseTrend::worse);
  CHECK(latest(30, 2, 1.2) == CaseTrend::worse);
  CHECK(latest(30, 1, 1.04) == CaseTrend::in_line);
  CHECK(latest(30, 1, 3, 3) == CaseTrend::in_line);
  CHECK(latest(30, 1, 0.05) == CaseTrend::better);
  CHECK(latest(6, 1, 2) == CaseTrend::too_early);
  CHECK(latest(10, 2, 8) == CaseTrend::too_early);
}

TEST_CASE(
    "trend is not blinded by what happened before, and never dates a change by a sound night") {
  // Each pair is a number of nights, and their factor.
  const auto cases_in = [](const std::vector<std::pair<std::size_t, double>>& spells,
                           double stall = 1) {
    std::vector<double> factors;
    for (const auto& [nights, factor] : spells) factors.insert(factors.end(), nights, factor);
    NightlyNoise noise(4);
    const History history = nightly(factors.size(), 18, [&](std::size_t night, std::size_t which) {
      return factors[night] * (night == 5 && which == 0 ? stall : 1) * noise.jitter(0.01);
    });
    return trend_of(history, 0.05).cases;
  };
  for (const CaseTrend& own : cases_in({{20, 1}, {4, 2}, {20, 1}, {12, 2}})) {
    REQUIRE(own.worse_from);
    CHECK(own.levels[*own.worse_from].begin == 44);
  }
  for (const CaseTrend& own : cases_in({{8, 1}, {3, 8}}))
    CHECK(nights_of_changes(own) == std::vector<std::size_t>{8});
  for (const CaseTrend& own : cases_in({{8, 1}, {2, 8}})) CHECK(nights_of_changes(own).empty());
  for (const std::size_t sound : {1U, 2U}) {
    for (const CaseTrend& own : cases_in({{20, 1}, {10, 2}, {sound, 1}}))
      CHECK(nights_of_changes(own) == std::vector<std::size_t>{20});
  }
  CHECK(cases_in({{30, 1}, {1, 30}}, 20)[1].latest == CaseTrend::worse);
  CHECK(cases_in({{30, 1}, {1, 2}}, 3)[1].latest == CaseTrend::worse);
}

}  // namespace wirelap::test
