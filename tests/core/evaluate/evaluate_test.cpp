#include <cmath>
#include <random>

#include "evaluate/compare.hpp"
#include "evaluate/launches.hpp"
#include "evaluate/limits.hpp"
#include "present/formats.hpp"
#include "results/read.hpp"
#include "support/catch.hpp"
#include "support/measure.hpp"

namespace wirelap::test {
namespace {

Row timed_row(std::string backend, std::uint64_t bytes, double time) {
  return {.key = {"latency", "send", std::move(backend), Mode::blocking, bytes, 2},
          .metrics = {{"time", {"s", Better::lower, time, Interval{0.98 * time, 1.02 * time}}}}};
}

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

}  // namespace

TEST_CASE("identical sides rarely raise an alarm, and a 20% slowdown is found") {
  std::mt19937_64 random(5);
  constexpr int trials = 100;
  int alarms = 0;
  int found = 0;
  for (int trial = 0; trial < trials; ++trial) {
    // With next to no threshold, only the test and its correction stand in the way.
    const Comparison alike =
        compare(launches(5, 0.2, 1, random), launches(4, 0.2, 1, random), 1e-6);
    alarms += alike.count(Verdict::slower) + alike.count(Verdict::faster) > 0 ? 1 : 0;
    const Comparison slowed =
        compare(launches(10, 0.03, 1, random), launches(10, 0.03, 1.2, random), 0.05);
    found +=
        slowed.cases[0].verdict == Verdict::slower && slowed.count(Verdict::slower) == 1 ? 1 : 0;
  }
  CHECK(alarms <= trials / 20);
  CHECK(found == trials);
}

TEST_CASE("the interval is Welch's, and one launch gives no verdict") {
  const auto side = [](const char* backend, const std::vector<double>& logs) {
    std::vector<Results> all;
    for (const double log : logs)
      all.push_back({.rows = {timed_row(backend, 8, std::exp(log))}, .complete = true});
    return all;
  };
  // Means 2 and 4, each with a variance of 1/3, and so 4 degrees of freedom: t = 2.776445.
  const CaseComparison result =
      compare(side("ofi:verbs", {1, 2, 3}), side("ofi:cxi", {3, 4, 5}), 0.05).cases.at(0);
  CHECK(result.new_backend == "ofi:cxi");
  CHECK(std::log(result.ratio()) == exactly(2));
  CHECK(std::log(result.ci.value().high) == Approx(2 + 2.776445 * std::sqrt(2.0 / 3)));
  CHECK(result.verdict == Verdict::unclear);
  CHECK(compare(side("mpi", {0, 0.001}), side("mpi", {0.001, 0.002}), 0.05).cases.at(0).verdict ==
        Verdict::same);
  CHECK(compare(side("mpi", {1, 1}), side("mpi", {0, 0}), 0.05).cases.at(0).verdict ==
        Verdict::faster);

  const Comparison single = compare(side("mpi", {0}), side("mpi", {5}), 0.05);
  CHECK(single.cases.at(0).verdict == Verdict::unclear);
  CHECK_THAT(write_table(assessment_of(single)), says("--launches"));
  const Comparison apart = compare(side("mpi", {0}), side("ofi:shm", {0}), 0.05);
  CHECK(apart.only_base.size() + apart.only_new.size() == 2);
  CHECK(compare(side("mpi", {0}), side("ofi:shm", {0}), 0.05, {{"mpi", "ofi:shm"}}).cases.size() ==
        1);
}

TEST_CASE("bounds read in the units that people write") {
  for (const auto& [text, unit, value] :
       std::vector<std::tuple<const char*, const char*, double>>{{"1.5 us", "s", 1.5e-6},
                                                                 {"1.5\u00b5s", "s", 1.5e-6},
                                                                 {" 2 MS ", "s", 2e-3},
                                                                 {"180 Gbit/s", "B/s", 22.5e9},
                                                                 {"8 Gb/s", "B/s", 1e9},
                                                                 {"8 GB/s", "B/s", 8e9},
                                                                 {"8 gB / s", "B/s", 8e9},
                                                                 {"8 GBIT/S", "B/s", 1e9},
                                                                 {"8Gbps", "B/s", 1e9},
                                                                 {"1 MiB/s", "B/s", 1048576},
                                                                 {"20 M/s", "1/s", 2e7},
                                                                 {"3 kmsg/s", "1/s", 3000},
                                                                 {"80 %", "1", 0.8},
                                                                 {"1.1", "1", 1.1}}) {
    CHECK(parse_bound(text, unit).value == exactly(value));
  }
  CHECK_THROWS_WITH(parse_bound("8 gb/s", "B/s"), says("bits or bytes"));
  for (const auto& [text, unit] : {std::pair{"8 GB/s", "s"},
                                   {"1.5", "s"},
                                   {"2 us", "B/s"},
                                   {"8 GB/s", "1/s"},
                                   {"1,5 us", "s"},
                                   {"2 500 us", "s"}}) {
    CHECK_THROWS_WITH(parse_bound(text, unit), says("does not suit"));
  }
}

TEST_CASE("a limit passes only if every row that it matches does") {
  Results results{.rows = {timed_row("mpi", 8, 1e-6), timed_row("ofi:shm", 8, 2e-6),
                           timed_row("mpi", 1024, 3e-6)},
                  .complete = true};
  results.rows[2].status = Status::skipped;
  const auto outcome = [&](const std::string& rule) {
    const Acceptance acceptance = check_limits(
        results,
        parse_limits("[[limit]]\nmetric = 'time'\n" + rule, "l.toml", standard_tests(), results));
    const bool borderline = std::ranges::any_of(acceptance.rules.at(0).rows, &RowCheck::borderline);
    return std::string(acceptance.passes() ? "pass" : "miss") + (borderline ? ", borderline" : "");
  };
  CHECK(outcome("bytes = 8\nmax = '2.5us'") == "pass");
  CHECK(outcome("bytes = 8\nmax = '1.5us'") == "miss");
  CHECK(outcome("Backend = 'OFI'\nMAX = '2000 ns'") == "pass, borderline");
  CHECK(outcome("backend = 'ofi'\nmin = '2.01 us'") == "miss, borderline");
  CHECK(outcome("bytes = '1K'\nmax = '1 s'") == "miss");
  CHECK(outcome("op = 'put'\nmax = '1 s'") == "miss");
  CHECK(outcome("bytes = 8\nparams.completion = 'remote'\nbidirectional = false\nmax = '1 s'") ==
        "pass");
  results.rows[1].resolved = {{"algorithm", "portable"}, {"window", 64}};
  results.rows[1].key.params["work"] = "1000us";
  CHECK(outcome("algorithm = 'portable'\nwindow = 64\nwork = '1 ms'\nmin = '1.5us'") == "pass");
  const std::vector<Rule> mistyped =
      parse_limits("[[limit]]\nmetric = 'time'\nmax = '1 s'\nalign = 'junk'", "l.toml",
                   standard_tests(), results);
  CHECK_THAT(write_table(assessment_of(check_limits(results, mistyped))),
             says("MISS") && says("(align: 'junk' is"));
  results.complete = false;
  CHECK(outcome("bytes = 8\nmax = '2.5us'") == "miss");
}

TEST_CASE("a folder's median needs the case in every launch") {
  std::vector<Results> all;
  for (const double time : {3.0, 1.0, 9.0})
    all.push_back(
        {.rows = {timed_row("mpi", 8, time), timed_row("mpi", 16, time)}, .complete = true});
  all[1].rows.pop_back();
  all[0].rows[0].resolved["slow"] = true;
  const Results median = median_of(all);
  CHECK(value(median.rows.at(0), "time") == 3);
  CHECK(text_of(median.rows.at(0).resolved, "slow") == "false");
  std::vector<Results> worse = all;
  worse[2].rows[0].status = Status::failed;
  CHECK(compare(all, worse, 0.05).broken == 1);
  CHECK(median.rows.at(1).reason == "only 2 of 3 launches have this case");
}

TEST_CASE("a bad limits file is refused with its place") {
  const auto refusal = [](const std::string& text, const std::string& wanted) {
    CHECK_THROWS_WITH(parse_limits(text, "l.toml", standard_tests(), {}), says(wanted));
  };
  refusal("[[limit]]\nmetric = 'time'\nmaxx = '1us'",
          "l.toml, line 3: unknown key 'maxx'; did you mean 'max'?");
  refusal("[[limit]]\nmetric = 'bandwith'\nmin = '1 GB/s'",
          "line 2: unknown metric 'bandwith'; did you mean 'bandwidth'?");
  refusal("[[limit]]\nmetric = 'time'\nmax = '1 GB/s'", "line 3: '1 GB/s' does not suit");
  refusal("[[limit]]\nmetric = 'time'\nmax = '1 u", "line 3: not valid TOML");
  refusal("[[limit]]\nmetric = 'time'", "line 1: a limit needs");
  refusal("[[limits]]", "did you mean 'limit'");
  refusal("# nothing", "no [[limit]]");
  refusal("a = " + std::string(100'000, '['), "line 1");
  std::string dotted;
  for (int depth = 0; depth < 100'000; ++depth) dotted += "a.";
  refusal(dotted + "a = 1", "nested");
  CHECK(parse_limits("\xef\xbb\xbf[[Limit]]\r\nMetric = 'Time'\r\nmax = '1 us'\r\n", "l.toml",
                     standard_tests(), {})
            .size() == 1);
  CHECK(parse_limits(read_file(WIRELAP_SOURCE "/docs/acceptance.toml", largest_limits_file), "",
                     standard_tests(), {})
            .size() == 5);
}

TEST_CASE("wrong data anywhere is no pass, and other failures and unverified rows are said") {
  Results results{.rows = {timed_row("mpi", 8, 1e-6), timed_row("mpi", 16, 1e-6)},
                  .complete = true};
  const auto rules = parse_limits("[[limit]]\nbytes = 8\nmetric = 'time'\nmax = '1 s'", "l.toml",
                                  standard_tests(), results);
  const auto report = [&](const Results& own) {
    return write_table(assessment_of(check_limits(own, rules)));
  };
  CHECK_THAT(report(results), says("PASS: 1 of 1") && !says("verified") && !says("FAILED"));
  results.rows[0].verified = false;
  CHECK_THAT(report(results), says("PASS: 1 of 1") && says("1 of 2 rows was not verified"));
  results.rows[1].status = Status::failed;
  results.rows[1].reason = "no memory";
  CHECK_THAT(report(results),
             says("PASS: 1 of 1") && says("1 of 2 rows FAILED") && says("16 B: no memory"));
  const Results with_error = results;
  results.rows[1].verified = false;
  CHECK_THAT(report(results), says("MISS: 1 of 1") && says("1 of 2 rows delivered WRONG DATA"));
  CHECK_THAT(report(median_of(std::vector{with_error, results, with_error})), says("MISS: 1 of 1"));
  // A case that one launch lacks has failed, but is no wrong data for being unverified.
  Results longer = with_error;
  longer.rows.push_back(timed_row("mpi", 32, 1e-6));
  longer.rows.back().verified = false;
  CHECK_THAT(report(median_of(std::vector{longer, with_error})), says("PASS: 1 of 1"));
}

TEST_CASE("no limit passes on a row that ran with less than was asked") {
  const auto report = [](const Fields& asked, const Fields& ran, const std::string& selector) {
    Results results{.rows = {timed_row("mpi", 8, 1e-6)}, .complete = true};
    results.rows[0].key.params = asked;
    std::vector<Results> launches(3, results);
    launches[1].rows[0].resolved = ran;
    results = median_of(launches);
    const std::string rule = "[[limit]]\nmetric = 'time'\nmax = '1 s'\n" + selector;
    return write_table(assessment_of(
        check_limits(results, parse_limits(rule, "l.toml", standard_tests(), results))));
  };
  for (const char* selector : {"", "window = 5000"}) {
    CHECK_THAT(report({{"window", 5000}}, {{"window", 1024}}, selector),
               says("MISS: 0 of 1") && says("miss: window ran as 1024"));
    CHECK_THAT(report({{"window", 5000}}, {{"window", 5000}}, selector), says("PASS: 1 of 1"));
  }
  CHECK_THAT(report({{"window", "all"}}, {{"window", 1000}}, ""), says("PASS: 1 of 1"));
  CHECK_THAT(report({{"wait", "native"}}, {{"wait", "poll, while several are in flight"}}, ""),
             says("miss: wait ran as poll"));
}

TEST_CASE("a figure is shown in its bound's unit, unless that is hard to read") {
  const auto shown = [](const char* bound, const char* unit, double measured) {
    return parse_bound(bound, unit).suited_to(measured, unit).show(measured);
  };
  CHECK(shown("1 s", "s", 1.922e-7) == "192.2 ns");
  CHECK(shown("1.5 us", "s", 1.922e-7) == "0.1922 us");
  CHECK(shown("1 ns", "s", 2.5) == "2.500 s");
  CHECK(shown("1 B/s", "B/s", 12.5e9) == "12.50 GB/s");
  CHECK(shown("180 Gbit/s", "B/s", 12.5e9) == "100.0 Gbit/s");
  CHECK(shown("1 /s", "1/s", 2e7) == "20.00 M/s");
  CHECK(shown("80%", "1", 0.5) == "50.00%");
}

TEST_CASE("a case that no longer gives a time is a regression, unless it was left out on purpose") {
  const Results whole{.rows = {timed_row("mpi", 8, 1e-6), timed_row("mpi", 16, 1e-6)},
                      .complete = true};
  Results changed = whole;
  std::string finding;
  SECTION("skipped") {
    changed.rows[1].status = Status::skipped;
    finding = "1 cases that worked in the base were SKIPPED";
  }
  SECTION("not reached") {
    changed.rows.pop_back();
    changed.complete = false;
    finding = "1 cases of the base are LOST";
  }
  SECTION("wrong data in a new case") {
    changed.rows.push_back({.key = {"flood"}, .status = Status::failed, .verified = false});
    finding = "1 cases delivered WRONG DATA";
  }
  SECTION("left out") { changed.rows.pop_back(); }
  SECTION("incomplete, with every case") { changed.complete = false; }
  const Comparison comparison =
      compare(std::vector{whole, whole}, std::vector{whole, changed}, 0.05);
  CHECK(comparison.regressed() == !finding.empty());
  CHECK_THAT(write_table(assessment_of(comparison)), says(finding));
}

TEST_CASE("a launch's load and unsteadiness are no difference of set-up") {
  std::vector<Results> all(3, {.rows = {timed_row("mpi", 8, 1e-6)}, .complete = true});
  all[0].context.run = {{"load_average", 0.1}, {"unsteady", "the machine was unsteady at 3 s"}};
  all[1].context.run = {{"load_average", 0.3}, {"unsteady", "the machine was unsteady at 7 s"}};
  all[2].context.run = {{"load_average", 9.0}};
  all[0].rows[0].resolved = {{"unsteady", true}, {"span", 0.1}, {"passes", 8}};
  const Results median = median_of(all);
  CHECK(median.rows[0].resolved == Fields{{"passes", 8}});
  for (const auto& warnings : {warnings_of(median), launch_warnings(all)}) {
    REQUIRE(warnings.size() == 1);
    CHECK_THAT(warnings[0], says("unsteady in 2 of 3 launches"));
  }
  const auto differences = [&](std::size_t base, std::size_t next) {
    return compare({&all[base], 1}, {&all[next], 1}, 0.05).differences;
  };
  CHECK(differences(0, 1).empty());
  CHECK(differences(0, 2) == std::vector<std::string>{"load_average: 0.1 -> 9"});
}

TEST_CASE("a median of launches with different contexts says so, and claims neither") {
  std::vector<Results> all(2, {.rows = {timed_row("mpi", 8, 1e-6)}, .complete = true});
  all[0].context.backends["mpi"] = {{"transport", "vader"}, {"one_sided", "osc sm"}};
  all[1].context.backends["mpi"] = {{"transport", "vader"}, {"one_sided", "unknown"}};
  all[0].context.run = {{"date", "Monday"}, {"command", "wirelap run -o 1.json"}};
  all[1].context.run = {{"date", "Tuesday"}, {"command", "wirelap run -o 2.json"}};
  CHECK(warnings_of(median_of(all)).empty());
  all[1].context.backends["mpi"]["transport"] = "tcp";
  all[1].context.environment["OMPI_MCA_btl"] = "self,tcp";
  const Results median = median_of(all);
  CHECK(text_of(median.context.backends.at("mpi"), "transport") == "vader | tcp");
  CHECK_THAT(warnings_of(median).at(0),
             says("OMPI_MCA_btl: unset | self,tcp") && says("mpi transport: vader | tcp"));
  CHECK_THAT(compare(all, all, 0.05).warnings.at(0), says("base: the launches' contexts differ"));
}

}  // namespace wirelap::test
