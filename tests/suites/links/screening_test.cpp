#include <wirelap/suites/tests/links/test.hpp>

#include "support/catch.hpp"
#include "support/scale.hpp"

namespace wirelap::test {
namespace {

using Slowness = std::function<double(int from, int to)>;

std::vector<Row> screened_rows(int hosts, Slowness slowness, Settings::Text options) {
  options.insert({{"op", "bandwidth"}, {"sizes", "100K"}});
  return sim::measure(hosts,
                      {.bytes_per_ns = 1, .slowness = std::move(slowness), .ranks_per_host = 1},
                      "links", briefly(options));
}

std::string screened(int hosts, Slowness slowness, Settings::Text options = {}) {
  return sim::findings("links", screened_rows(hosts, std::move(slowness), std::move(options)))
      .at(0);
}

}  // namespace

TEST_CASE("links names the slow hosts where they are most of the hosts") {
  const auto rows = screened_rows(5, [](int from, int) { return from % 2 == 0 ? 4.0 : 1.0; }, {});
  CHECK(sim::findings("links", rows).at(0) ==
        "On sim: slow host host0; slow host host2; slow host host4.");
  const Row& slow = only(rows, {"from=host2", "to=host1"});
  CHECK(value(slow, "vs_best") == Approx(4).epsilon(0.02));
  CHECK(value(slow, "vs_median") == Approx(1).epsilon(0.02));
  CHECK(detail::links_test::screening_of(rows).hosts ==
        std::vector<std::string>{"host0", "host2", "host4"});
  // The two sound hosts' link is the only sound one here.
  CHECK(screened(5, [](int from, int to) { return from % 2 == 1 && to % 2 == 1 ? 1.0 : 4.0; }) ==
        "On sim: slow host host0; slow host host2; slow host host4.");
}

TEST_CASE("links names a host at three quarters of the speed, unless --slower-than allows that") {
  const auto one_host = [](int from, int) { return from == 3 ? 4 / 3.0 : 1.0; };
  CHECK(screened(5, one_host) == "On sim: slow host host3.");
  CHECK(screened(5, one_host, {{"slower-than", "1.5"}}) == "On sim: no link stands out.");
  const auto slightly = [](int from, int) { return from == 3 ? 1.1 : 1.0; };
  CHECK(screened(5, slightly) == "On sim: no link stands out.");
  CHECK(screened(5, slightly, {{"slower-than", "1.05"}}) == "On sim: slow host host3.");
}

TEST_CASE("links tells of groups by distance, and blames only a host that is slow within its own") {
  const int near = GENERATE(2, 3, 4);
  const auto trunk = [=](int from, int to) { return (from < near) == (to < near) ? 1.0 : 4.0; };
  for (const char* op : {"latency", "bandwidth"}) {
    CAPTURE(near, op);
    const auto rows = screened_rows(6, trunk, {{"op", op}});
    CHECK_THAT(sim::findings("links", rows).at(0),
               says("2 groups by distance (host0, host1") && says("host4, host5), with ") &&
                   says("otherwise no link stands out") && !says("slow"));
    CHECK(detail::links_test::screening_of(rows).slow.empty());
  }
  CHECK_THAT(screened(8, [=](int from,
                             int to) { return std::max(trunk(from, to), from == 7 ? 2.0 : 1.0); }),
             says("On sim: slow host host7; the hosts fall into 2 groups by distance"));
}

TEST_CASE("links blames no link for a further switch that adds about the factor that is slow") {
  const auto switches = [](int from, int to) {
    return (from < 3) == (to < 3) ? 1.0 : 1.14 + 0.03 * ((from + 2 * to) % 5);
  };
  CHECK_THAT(screened(6, switches), !says("slow"));
  CHECK_THAT(
      screened(6, [=](int from, int to) { return from == 1 && to == 4 ? 2 : switches(from, to); }),
      says("On sim: slow link host1 to host4 (2.0 times the best)") && !says("slow host"));
}

TEST_CASE("under --rounds, links blames no host that has met only those of other switches") {
  const auto switches = [](int from, int to) { return from / 8 == to / 8 ? 1.0 : 3.0; };
  for (const char* seed : {"1", "2", "3"}) {
    CAPTURE(seed);
    CHECK_THAT(screened(32, switches, {{"rounds", "4"}, {"seed", seed}}),
               says("groups by distance") && !says("slow"));
  }
}

TEST_CASE("links blames neither of two hosts behind a trunk, however little shows them near") {
  const auto trunk = [](int from, int to) { return (from < 3) == (to < 3) ? 1.0 : 4.0; };
  for (const char* rounds : {"1", "2", "3"}) {
    for (int seed = 1; seed <= 8; ++seed) {
      CAPTURE(rounds, seed);
      CHECK_THAT(screened(5, trunk, {{"rounds", rounds}, {"seed", std::to_string(seed)}}),
                 !says("slow host"));
    }
  }
  CHECK_THAT(
      screened(5, [=](int from, int to) { return from == 3 && to == 4 ? 1.5 : trunk(from, to); }),
      says("slow link host3 to host4") && !says("slow host"));
}

TEST_CASE("on slow links, links cuts the window and takes a few samples") {
  const auto rows =
      sim::measure(3, {.bytes_per_ns = 0.05, .ranks_per_host = 1}, "links", {{"op", "bandwidth"}});
  CHECK(faults_of(rows) == "");
  for (const Row& row : rows) {
    CHECK(text_of(row.resolved, "iterations") == "1");
    CHECK(row.samples.size() == 6);
    CHECK(value(row, "bandwidth") == Approx(50e6).epsilon(0.01));
  }
}

TEST_CASE("under --rounds, the time of links does not grow with the hosts", "[large]") {
  const auto seconds_for = [](int hosts) {
    const JobLoad load = screening_load(hosts);
    CHECK(std::ssize(detail::links_test::screening_of(load.results.rows).hosts) == hosts / 100);
    return load.whole_run;
  };
  CHECK(seconds_for(800) < 1.2 * seconds_for(400));
}

}  // namespace wirelap::test
