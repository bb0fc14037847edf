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

TEST_CASE("the interval is Welch's, and one launch gives no verdict") {
  // The means are 2 and 4, each with a variance of 1/3. With 4 degrees of freedom, t = 2.776445.
  const CaseComparison result =
      Compared(with_logs("ofi:verbs", {1, 2, 3}), with_logs("ofi:cxi", {3, 4, 5}))->cases.at(0);
  CHECK(result.new_backend == "ofi:cxi");
  CHECK(std::log(result.ratio()) == exactly(2));
  CHECK(std::log(result.ci.value().high) == Approx(2 + 2.776445 * std::sqrt(2.0 / 3)));
  CHECK(result.verdict == Verdict::unclear);
  CHECK(Compared(with_logs("mpi", {0, 0.001}), with_logs("mpi", {0.001, 0.002}))
            ->count(Verdict::same) == 1);
  CHECK(Compared(with_logs("mpi", {1, 1}), with_logs("mpi", {0, 0}))->count(Verdict::faster) == 1);

  const Compared single(with_logs("mpi", {0}), with_logs("mpi", {5}));
  CHECK(single->cases.at(0).verdict == Verdict::unclear);
  CHECK_THAT(single.text(), says("--launches") && says("not paired"));
  const Compared apart(with_logs("mpi", {0}), with_logs("ofi:shm", {0}));
  CHECK(apart->only_base.size() + apart->only_new.size() == 2);
  CHECK(
      Compared(with_logs("mpi", {0}), with_logs("ofi:shm", {0}), {.matches = {{"mpi", "ofi:shm"}}})
          ->cases.size() == 1);
}

TEST_CASE("paired times and their ratio come from the same rounds") {
  const Launches base = job_of(with_logs("mpi", {0, 10, 20, 30, 40, 50, 60, 70, 80}), "job", "c");
  Launches next = job_of(with_logs("mpi", {-50, 11, 22, 32, 43, 53, 64, 120}), "job", "c");
  // Round 9 has no partner, and the differences -50 and 50 are trimmed. Winsorized, the differences
  // are 1 1 2 2 3 3 4 4, whose squares about the mean sum to 10. The trimmed mean is the better of
  // two estimates, so its interval is a 97.5% one. With 4 degrees of freedom, t = 3.495406.
  const Compared sides(base, next);
  const CaseComparison& result = sides->cases.at(0);
  CHECK(result.rounds == 8);
  CHECK(std::log(result.base_time) == exactly(35));
  CHECK(std::log(result.new_time) == exactly(37.5));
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
  CHECK_THAT(sides.text(), says("in spite of a narrow interval") && says("1.15"));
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

TEST_CASE("a case that no longer gives a time is a regression, unless it was left out on purpose") {
  const Results whole{.rows = {timed_row("mpi", 8, 1e-6), timed_row("mpi", 16, 1e-6)},
                      .complete = true};
  Launches next = job_of({whole, whole});
  Results& changed = next.runs.back();
  std::string finding;
  SECTION("failed") {
    changed.rows[1].status = Status::failed;
    finding = "FAILED on the new side, and worked in the base: 1 case";
  }
  SECTION("skipped") {
    changed.rows[1].status = Status::skipped;
    finding = "SKIPPED on the new side, and worked in the base: 1 case";
  }
  SECTION("not reached") {
    changed.rows.pop_back();
    changed.complete = false;
    finding = "LOST, since a launch of the new side did not finish: 1 case";
  }
  SECTION("a launch that left nothing") {
    next.missing = next.lost = 1;
    finding = "did not finish: 2 cases";
  }
  SECTION("wrong data in a new case") {
    changed.rows.push_back({.key = {"flood"}, .status = Status::failed, .verified = false});
    finding = "WRONG DATA on the new side: 1 case";
  }
  SECTION("left out") { changed.rows.pop_back(); }
  SECTION("incomplete, with every case") { changed.complete = false; }
  SECTION("a launch that is yet to be made") { next.missing = 1; }
  const Compared sides(job_of({whole, whole}), next);
  CHECK(sides->regressed() == !finding.empty());
  CHECK_THAT(sides.text(), says(finding));
}

}  // namespace wirelap::test
