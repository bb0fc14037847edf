#include "verdicts/compare.hpp"

#include <cmath>
#include <random>

#include "support/catch.hpp"
#include "support/launches.hpp"

namespace wirelap::test {
namespace {

/// Launches of 40 cases, of which the first is `slowdown` times slower.
std::vector<Results> launches(int count, double noise, double slowdown, std::mt19937_64& random) {
  std::vector<Results> all(static_cast<std::size_t>(count), {.complete = true});
  for (Results& launch : all) {
    for (std::uint64_t bytes = 0; bytes < 40; ++bytes) {
      launch.rows.push_back(timed_row(
          "mpi", bytes,
          (bytes == 0 ? slowdown : 1) * std::lognormal_distribution(-13.0, noise)(random)));
    }
  }
  return all;
}

/// A campaign's two variants, with 8 cases each, on a machine whose speed changes threefold. It
/// does so in spells that end at random, or else steadily from the first launch to the last.
struct DriftingCampaign {
  DriftingCampaign(double slowdown, bool in_spells, std::mt19937_64& random) {
    constexpr std::size_t rounds = 14;
    bool slow = random() % 2 == 0;
    for (std::size_t launch = 0; launch < 2 * rounds; ++launch) {
      const bool is_new = (launch + launch / 2) % 2 == 1;
      slow = slow != std::bernoulli_distribution(0.1)(random);
      const double drift =
          std::pow(3, in_spells ? slow : static_cast<double>(launch) / (2 * rounds - 1));
      Results& results = (is_new ? next : base).emplace_back(Results{.complete = true});
      for (std::uint64_t bytes = 0; bytes < 8; ++bytes) {
        const double noise = std::lognormal_distribution(-13.0, 0.02)(random);
        results.rows.push_back(
            timed_row("mpi", bytes, (is_new && bytes == 0 ? slowdown : 1) * drift * noise));
      }
    }
  }

  [[nodiscard]] Compared compared(const std::string& campaign, double threshold = 0.05) const {
    return {job_of(base, "job", campaign), job_of(next, "job", campaign), {threshold}};
  }

  std::vector<Results> base;
  std::vector<Results> next;
};

std::vector<Results> with_logs(const char* backend, const std::vector<double>& logs) {
  std::vector<Results> all;
  for (const double log : logs)
    all.push_back({.rows = {timed_row(backend, 8, std::exp(log))}, .complete = true});
  return all;
}

bool raises_alarm(const Compared& sides) {
  return sides->count(Verdict::slower) + sides->count(Verdict::faster) > 0;
}

}  // namespace

TEST_CASE("identical sides rarely raise an alarm, and a 20% slowdown is found") {
  std::mt19937_64 random(5);
  constexpr int trials = 100;
  int alarms = 0;
  int found = 0;
  for (int trial = 0; trial < trials; ++trial) {
    // The threshold is near zero, so only the t-test and Holm's correction prevent false alarms.
    alarms += raises_alarm({launches(5, 0.2, 1, random), launches(4, 0.2, 1, random), {1e-6}});
    const Compared slowed(launches(10, 0.03, 1, random), launches(10, 0.03, 1.2, random));
    found += slowed->cases[0].verdict == Verdict::slower && slowed->count(Verdict::slower) == 1;
  }
  CHECK(alarms <= trials / 20);
  CHECK(found == trials);
}

TEST_CASE(
    "under threefold drift, 14 paired rounds find 20%, and equal variants rarely raise an alarm") {
  const bool in_spells = GENERATE(true, false);
  std::mt19937_64 random(7);
  constexpr int campaigns = 200;
  int alarms = 0;
  int found = 0;
  int found_unpaired = 0;
  for (int campaign = 0; campaign < campaigns; ++campaign) {
    alarms += raises_alarm(DriftingCampaign(1, in_spells, random).compared("c", 1e-6));
    const DriftingCampaign slowed(1.2, in_spells, random);
    found += slowed.compared("c")->cases[0].verdict == Verdict::slower;
    found_unpaired += slowed.compared("")->cases[0].verdict == Verdict::slower;
  }
  CAPTURE(in_spells, alarms, found, found_unpaired);
  CHECK(alarms <= campaigns / 20);
  CHECK(found >= campaigns * 95 / 100);
  CHECK(found_unpaired <= campaigns / 5);
}

TEST_CASE("the interval is Welch's, and sides pair by their back ends") {
  // The means are 2 and 4, each with a variance of 1/3. With 4 degrees of freedom, t = 2.776445.
  const CaseComparison result =
      Compared(with_logs("ofi:verbs", {1, 2, 3}), with_logs("ofi:cxi", {3, 4, 5}))->cases.at(0);
  CHECK(result.new_backend == "ofi:cxi");
  CHECK(std::log(result.ratio.value()) == exactly(2));
  CHECK(std::log(result.ci.value().high) == Approx(2 + 2.776445 * std::sqrt(2.0 / 3)));
  CHECK(result.verdict == Verdict::unclear);
  CHECK(Compared(with_logs("mpi", {0, 0.001}), with_logs("mpi", {0.001, 0.002}))
            ->count(Verdict::same) == 1);
  CHECK(Compared(with_logs("mpi", {1, 1.001}), with_logs("mpi", {0, 0.001}))
            ->count(Verdict::faster) == 1);

  const Compared apart(with_logs("mpi", {0}), with_logs("ofi:shm", {0}));
  CHECK(apart->only_base.size() + apart->only_new.size() == 2);
  CHECK(
      Compared(with_logs("mpi", {0}), with_logs("ofi:shm", {0}), {.matches = {{"mpi", "ofi:shm"}}})
          ->cases.size() == 1);
}

TEST_CASE("a ratio comes from the paired rounds, and each side's figure is its median") {
  const Launches base = job_of(with_logs("mpi", {0, 10, 20, 30, 40, 50, 60, 70, 80}), "job", "c");
  Launches next = job_of(with_logs("mpi", {-50, 11, 22, 32, 43, 53, 64, 120}), "job", "c");
  // Round 9 has no partner, and the differences -50 and 50 are trimmed. Winsorized, the differences
  // are 1 1 2 2 3 3 4 4, whose squares about the mean sum to 10. The trimmed mean is the better of
  // two estimates, so its interval is a 97.5% one. With 4 degrees of freedom, t = 3.495406.
  const Compared sides(base, next);
  const CaseComparison& result = sides->cases.at(0);
  CHECK(result.rounds == 8);
  CHECK(std::log(result.ratio.value()) == exactly(2.5));
  CHECK(result.base.value == std::exp(40));
  CHECK(std::log(result.ci.value().high) == Approx(2.5 + 3.495406 * std::sqrt(10.0 / (6 * 5))));
  const Launches even = job_of(with_logs("mpi", {1, 11, 21, 31, 42, 52, 62, 72}), "job", "c");
  CHECK(Compared(base, even)->cases.at(0).trimmed == 0);
  CHECK_THAT(sides.text(), says("paired by round") && says("Base: old"));
  next.campaign = "another";
  CHECK(!Compared(base, next)->is_paired());
}

TEST_CASE("a variant that is slow in a few rounds does not read as the same") {
  std::vector<double> logs(14);
  const Launches base = job_of(with_logs("mpi", logs), "job", "c");
  logs[2] = 1;
  logs[5] = -1;
  CHECK(Compared(base, job_of(with_logs("mpi", logs), "job", "c"))->count(Verdict::same) == 1);
  logs[5] = 1;
  const Compared sides(base, job_of(with_logs("mpi", logs), "job", "c"));
  CHECK(sides->count(Verdict::unclear) == 1);
  CHECK_THAT(sides.text(), says("1.00 without them, and 1.15 with"));
}

TEST_CASE("trimming hides no rounds that turn the ratio, in either direction") {
  const auto verdict = [](double usual, double stray) {
    std::vector<double> logs(14, std::log(usual));
    for (const std::size_t round : {1U, 4U, 8U, 13U}) logs[round] = std::log(stray);
    const Compared sides(job_of(with_logs("mpi", std::vector<double>(14)), "job", "c"),
                         job_of(with_logs("mpi", logs), "job", "c"));
    CHECK(sides->cases.at(0).ratio.value() ==
          Approx(std::pow(usual, 10.0 / 14) * std::pow(stray, 4.0 / 14)));
    return sides->cases.at(0).verdict;
  };
  CHECK(verdict(0.75, 19.6) == Verdict::slower);
  CHECK(verdict(0.75, 2.1) == Verdict::unclear);
  CHECK(verdict(1 / 0.75, 1 / 19.6) == Verdict::unclear);
}

TEST_CASE("slow rounds count although the base lacks them, or has a stall of its own") {
  std::vector<double> base;
  std::vector<double> next;
  for (int round = 0; round < 14; ++round) {
    base.push_back(0.001 * round);
    next.push_back(base.back() + std::log(round < 10 ? 0.75 : 19.6));
  }
  SECTION("lacks them") { base.resize(10); }
  SECTION("has a stall") { base[0] = std::log(24); }
  CHECK(Compared(job_of(with_logs("mpi", base), "job", "c"),
                 job_of(with_logs("mpi", next), "job", "c"))
            ->cases.at(0)
            .verdict == Verdict::slower);
}

TEST_CASE("saved medians are compared by their intervals") {
  const auto saved = [](double shift) {
    std::vector<double> logs{0, 0.05, 0.1, 0.12, 0.2, 0.3};
    for (double& log : logs) log += shift;
    return std::vector{median_of(with_logs("mpi", logs))};
  };
  CHECK(Compared(saved(0), saved(1))->cases.at(0).verdict == Verdict::slower);
  CHECK(Compared(saved(0), saved(0.1))->cases.at(0).verdict == Verdict::unclear);
}

TEST_CASE("one launch is judged by the other side's spread, and against one other by tenfold") {
  const auto launches_at = [](std::vector<double> times) {
    for (double& time : times) time = std::log(time);
    return with_logs("mpi", times);
  };
  const auto verdict = [&](const std::vector<double>& base, const std::vector<double>& next) {
    return Compared(launches_at(base), launches_at(next))->cases.at(0).verdict;
  };
  const std::vector six{0.13, 0.14, 0.15, 0.16, 0.18, 0.19};
  CHECK(verdict(six, {5.3}) == Verdict::slower);
  CHECK(verdict(six, {0.4}) == Verdict::slower);
  CHECK(verdict(six, {0.2}) == Verdict::unclear);
  CHECK(verdict({0.4}, six) == Verdict::faster);
  CHECK(verdict({0.13}, {1.3}) == Verdict::slower);
  CHECK(verdict({1.3}, {0.13}) == Verdict::faster);
  CHECK(verdict({0.13}, {1.2}) == Verdict::unclear);
  CHECK(verdict({1, 3}, {100, 900}) == Verdict::slower);
  CHECK_THAT(Compared(launches_at(six), launches_at({0.2})).text(),
             says("provisional, from 1 launch") && says("--launches") && says("not paired"));
}

TEST_CASE("a figure that falls to zero is worse, though it has no ratio") {
  const auto overlaps = [](const std::vector<double>& shares) {
    std::vector<Results> all = with_logs("mpi", shares);
    for (std::size_t index = 0; index < all.size(); ++index)
      all[index].rows[0].metrics["overlap"] = {"1", Better::higher, shares[index]};
    return all;
  };
  const Compared sides(overlaps({0.9, 0.91, 0.92}), overlaps({0, 0.01, 0}), {.metric = "overlap"});
  CHECK(sides->cases.at(0).verdict == Verdict::slower);
  CHECK(!sides->cases.at(0).ratio);
}

TEST_CASE("the variants of a campaign share its chance of a false alarm") {
  // The differences have a mean of 1 and a standard error of 0.2, so p = 0.038.
  const auto slower_among = [](std::size_t siblings) {
    const double step = 0.2 * std::sqrt(3);
    return Compared(job_of(with_logs("mpi", {0, 0, 0}), "job", "c"),
                    job_of(with_logs("mpi", {1 - step, 1, 1 + step}), "job", "c"),
                    {.threshold = 1e-9, .siblings = siblings})
        ->count(Verdict::slower);
  };
  CHECK(slower_among(1) == 1);
  CHECK(slower_among(2) == 0);
}

TEST_CASE("a case that no longer gives a figure fails, unless it was surely left out on purpose") {
  const auto launch = [](double time) {
    return Results{.rows = {timed_row("mpi", 8, time), timed_row("mpi", 16, time)},
                   .complete = true};
  };
  Launches next = job_of({launch(1e-6), launch(1.001e-6)});
  Results& changed = next.runs.back();
  std::size_t missing = 0;
  std::string finding =
      "LOST, since the base has a figure that a launch of the new side lacks: 1 case";
  SECTION("failed") {
    changed.rows[1].status = Status::failed;
    finding = "FAILED on the new side, and worked in the base: 1 case";
  }
  SECTION("skipped") {
    changed.rows[1].status = Status::skipped;
    finding = "SKIPPED on the new side, and worked in the base: 1 case";
  }
  SECTION("absent from one launch") {
    changed.rows.pop_back();
    finding = "only 1 of 2 launches have latency send mpi blocking 16 B";
  }
  SECTION("without its metric") { changed.rows[1].metrics.clear(); }
  SECTION("a launch that is missing") {
    missing = 1;
    finding = "new: 2 of 3 launches finished";
  }
  SECTION("wrong data in a new case") {
    changed.rows.push_back({.key = {"flood"}, .status = Status::failed, .verified = false});
    finding = "WRONG DATA on the new side: 1 case";
  }
  SECTION("absent from each launch") {
    const bool are_whole = GENERATE(true, false);
    for (Results& run : next.runs) {
      run.rows.pop_back();
      if (are_whole) run.context.run["cases"] = 1;
    }
    if (are_whole) finding.clear();
  }
  const Compared sides(job_of({launch(1e-6), launch(1.002e-6)}), with_damage(next, missing));
  CHECK(sides->passes() == finding.empty());
  CHECK_THAT(sides.text(), says(finding));
}

TEST_CASE("a job that the new side lacks is lost") {
  const std::vector base{job_of(with_logs("mpi", {0, 0.01}), "one"),
                         job_of(with_logs("mpi", {0, 0.01}), "two")};
  const Comparison comparison =
      compare({"old", base}, {"new", {base.data(), 1}}, {}, standard_tests());
  CHECK(comparison.lost == 1);
  CHECK(!comparison.passes());
}

}  // namespace wirelap::test
