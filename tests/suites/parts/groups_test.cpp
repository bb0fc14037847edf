#include <cstring>
#include <set>

#include "base/words.hpp"
#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

using namespace std::chrono_literals;

TEST_CASE("every collective is right in groups, uneven ones and those of one rank too") {
  // The hosts have 3, 3 and 1 ranks.
  const sim::Model hostile{.buffers = false, .retries = 0.2, .reorders = true, .ranks_per_host = 3};
  const auto [test, groups] = GENERATE(std::pair{"latency", "host,rail"},
                                       std::pair{"flood", "div:5"}, std::pair{"overlap", "mod:4"});
  CHECK(faults_of(sim::measure(7, hostile, test,
                               briefly({{"op", every_collective},
                                        {"groups", groups},
                                        {"sizes", "24"},
                                        {"root", "rotate"},
                                        {"mode", "nonblocking"},
                                        {"samples", "1"}}))) == "");
}

TEST_CASE("each way of grouping joins the ranks that it says") {
  const auto [groups, wanted] =
      GENERATE(std::pair{"mod:3", "0-3 1-4"}, std::pair{"div:2", "0-1 2-3"},
               std::pair{"HOST", "0-1 0-2 1-2 3-4"}, std::pair{"rail", "0-3 1-4"},
               std::pair{"first:3", "0-1 0-2 1-2"}, std::pair{"each:2", "0-1 2-3"},
               std::pair{"each:2:2", "0-2 1-4"});
  std::set<std::string> links;
  sim::Model model{.ranks_per_host = 3};
  model.tamper = [&](int from, int to, std::span<std::byte> data) {
    if (data.size() == 100 && from < to)
      links.insert(std::to_string(from) + "-" + std::to_string(to));
  };
  sim::measure(5, model, "latency",
               briefly({{"op", "alltoall"}, {"groups", groups}, {"sizes", "100"}}));
  CHECK(join(std::vector(links.begin(), links.end()), " ") == wanted);
}

TEST_CASE("a row gives the slowest group, and names it") {
  sim::Model model{.ranks_per_host = 2};
  model.slowness = [](int from, int to) { return from / 2 == 1 && to / 2 == 1 ? 50.0 : 1.0; };
  const char* test = GENERATE("latency", "flood");
  const auto rows = sim::measure(7, model, test,
                                 briefly({{"op", "allreduce"},
                                          {"groups", "host"},
                                          {"sizes", "8"},
                                          {"mode", "blocking"},
                                          {"samples", "6"},
                                          {"iterations", "20"}}));
  const Row& row = only(rows);
  CHECK(text_of(row.resolved, "slowest_group") == "host1");
  CHECK(text_of(row.resolved, "group_ranks") == "1 to 2");
  CHECK(text_of(row.resolved, "across_hosts") == "false");
  CHECK(value(row, "time") >= Approx(50e-6));
  CHECK(value(row, "fastest_group_time") < 25e-6);
  CHECK(row.per_rank.size() == 6);  // The lone rank moves no data.
  CHECK_THAT(sim::findings(test, rows).at(0), says("group host1 takes over 10% longer"));
}

TEST_CASE("groups run at once, and so share what the fabric shares") {
  const auto time_of = [](int ranks) {
    return value(
        only(sim::measure(ranks, {.latency = 1ns, .bytes_per_ns = 1, .one_backbone = true}, "flood",
                          briefly({{"op", "bcast"},
                                   {"groups", "div:2"},
                                   {"sizes", "10kB"},
                                   {"iterations", "60"},
                                   {"mode", "blocking"}}))),
        "time");
  };
  CHECK(time_of(6) / time_of(2) == Approx(3).epsilon(0.03));
}

TEST_CASE("a group of an exact size waits for no other rank") {
  const sim::Model far_end{.latency = 1us, .slowness = [](int from, int to) {
                             return from > 1 || to > 1 ? 100.0 : 1.0;
                           }};
  const auto rows = sim::measure(
      3, far_end, "latency",
      briefly({{"op", "allreduce"}, {"groups", "first:2"}, {"sizes", "8"}, {"mode", "blocking"}}));
  CHECK(value(only(rows), "time_with_barrier") < 3e-6);
  CHECK(only(rows).per_rank.size() == 2);
  for (const char* test : {"flood", "overlap"}) {
    CHECK(faults_of(sim::measure(5, {}, test,
                                 briefly({{"op", "bcast,reduce-scatterv"},
                                          {"groups", "first:3:2"},
                                          {"root", "rotate"},
                                          {"sizes", "16"}}))) == "");
  }
}

TEST_CASE("groups that cannot run say why") {
  const auto reason = [](Settings::Text options) {
    options.insert({{"op", "bcast"}, {"sizes", "8"}, {"mode", "blocking"}});
    return only(sim::measure(5, {.ranks_per_host = 1}, "latency", briefly(options))).reason;
  };
  CHECK_THAT(reason({{"groups", "host"}}), says("every group has one rank"));
  CHECK_THAT(reason({{"groups", "mod:2"}, {"root", "2"}}), says("one has only 2 ranks"));
  CHECK_THAT(reason({{"groups", "first:6"}}), says("needs at least 6 ranks"));
  CHECK(reason({{"groups", "mod:2"}, {"root", "1"}}) == "");
  for (const char* bad : {"mod", "div:0", "node", "host:2"})
    CHECK_THROWS_AS(reason({{"groups", bad}}), UsageError);
}

TEST_CASE("bus bandwidth has the factors of nccl-tests") {
  const std::map<std::string, double> factors{
      {"allreduce", 1.6},    {"bcast", 1},      {"reduce", 1},           {"exchange", 1},
      {"allgather", 4},      {"alltoall", 4},   {"gather", 4},           {"scatter", 4},
      {"reduce-scatter", 4}, {"allgatherv", 4}, {"alltoallv", 4},        {"gatherv", 4},
      {"scatterv", 4},       {"alltoallw", 4},  {"reduce-scatterv", 0.8}};
  const char* test = GENERATE("latency", "flood");
  const std::string operations = std::string(every_collective) + ",exchange,send";
  const auto rows = sim::measure(
      5, {}, test, briefly({{"op", operations}, {"sizes", "80"}, {"mode", "blocking"}}));
  std::set<std::string> seen;
  for (const Row& row : rows) {
    CAPTURE(row.key.text());
    seen.insert(row.key.op);
    if (factors.contains(row.key.op)) {
      CHECK(value(row, "bus_bandwidth") * value(row, "time") ==
            exactly(80 * factors.at(row.key.op)));
    } else {
      CHECK(row.metric("bus_bandwidth") == nullptr);
    }
  }
  for (const auto& factor : factors) CHECK(seen.contains(factor.first));
  CHECK(seen.contains("send"));
}

TEST_CASE("in groups, bus bandwidth counts a group's ranks, and is the lowest of any") {
  // The group of three moves two blocks in 2 us. The slowed pair moves its one block in 1.5 us.
  const sim::Model model{
      .slowness = [](int from, int to) { return from > 2 && to > 2 ? 1.5 : 1.0; }};
  const auto rows = sim::measure(5, model, "flood",
                                 briefly({{"op", "alltoall"},
                                          {"groups", "div:3"},
                                          {"sizes", "80"},
                                          {"mode", "blocking"},
                                          {"iterations", "1000"}}));
  CHECK(value(only(rows), "time") == Approx(2e-6).epsilon(0.01));
  CHECK(value(only(rows), "bus_bandwidth") == Approx(80 / 1.5e-6).epsilon(0.01));
}

TEST_CASE("minima and maxima are right, of every type") {
  const char* size = GENERATE("8", "40000");
  CHECK(faults_of(sim::measure(5, {.buffers = false}, "latency",
                               briefly({{"op", "reduce,allreduce,reduce-scatter,scan"},
                                        {"reduction", "min,max"},
                                        {"type", "int32,int64,float,double"},
                                        {"sizes", size},
                                        {"mode", "blocking"},
                                        {"samples", "1"},
                                        {"iterations", "1"}}))) == "");
}

TEST_CASE("any one rank's missing part in a minimum or a maximum shows, even of one element") {
  const std::string reduction = GENERATE("min", "max");
  const auto [test, op, root] =
      GENERATE(std::tuple{"latency", "allreduce", "0"}, std::tuple{"flood", "reduce-scatter", "0"},
               std::tuple{"latency", "reduce", "rotate"}, std::tuple{"flood", "scan", "0"});
  for (int lost = 0; lost < 4; ++lost) {
    // The values that rank `lost` sends are replaced by one that is never the minimum or maximum.
    const sim::Model model{.tamper = [&](int from, int, std::span<std::byte> data) {
      const double neutral = reduction == "min" ? 1e30 : -1e30;
      if (from == lost && data.size() == sizeof neutral)
        std::memcpy(data.data(), &neutral, sizeof neutral);
    }};
    CAPTURE(reduction, test, op, lost);
    const auto rows = sim::measure(5, model, test,
                                   briefly({{"op", op},
                                            {"root", root},
                                            {"reduction", reduction},
                                            {"sizes", "8"},
                                            {"mode", "blocking"}}));
    CHECK_THAT(only(rows).reason, says("in the " + reduction + " over ranks"));
  }
}

}  // namespace wirelap::test
