#include <bit>
#include <wirelap/session.hpp>

#include "plan/selection.hpp"
#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

using namespace std::chrono_literals;

TEST_CASE("every portable collective is right for 2 to 33 ranks and every root",
          "[large][every-count]") {
  for (int ranks = 2; ranks <= 33; ++ranks) {
    CAPTURE(ranks);
    const sim::Model hostile{
        .buffers = false, .retries = 0.2, .reorders = true, .seed = static_cast<unsigned>(ranks)};
    const char* type =
        std::array{"double", "float", "int32", "int64"}[static_cast<std::size_t>(ranks % 4)];
    const auto faults = [&](const char* test, Settings::Text options) {
      options.insert(
          {{"op", every_collective}, {"type", type}, {"samples", "1"}, {"iterations", "1"}});
      return faults_of(sim::measure(ranks, hostile, test, briefly(options)));
    };
    CHECK(faults("latency", {{"sizes", "24"}, {"root", "rotate"}}) == "");
    // 34568 bytes take the bandwidth-optimal algorithms, and their elements divide unevenly.
    CHECK(faults("latency", {{"sizes", "0,34568"}, {"root", std::to_string(ranks * 2 / 3)}}) == "");
    CHECK(faults("flood", {{"sizes", "8"},
                           {"iterations", "3"},
                           {"mode", "nonblocking"},
                           {"root", std::to_string(ranks - 1)}}) == "");
  }
}

TEST_CASE("collectives in flight together do not deadlock where sends complete in order") {
  for (const int ranks : {3, 5, 8}) {
    CAPTURE(ranks);
    // Completions come late, so ranks take the steps of their collectives in any order.
    const sim::Model model{.buffers = false, .reorders = true, .orders_sends = true};
    CHECK(faults_of(sim::measure(ranks, model, "flood",
                                 briefly({{"op", every_collective},
                                          {"sizes", "8,32K"},
                                          {"mode", "nonblocking"},
                                          {"root", "rotate"},
                                          {"window", "6"},
                                          {"iterations", "12"},
                                          {"samples", "2"}}))) == "");
  }
}

TEST_CASE("every portable collective is right on one rank, where only a program calls it") {
  sim::Fabric fabric(1, {});
  const Registry registry = sim::registry_on(fabric);
  sim::run_job(fabric, [&](Job& job) {
    Session session(registry, job);
    Plan plan =
        session.plan(make_spec(registry, {"latency", "flood"},
                               briefly({{"op", every_collective}, {"sizes", "0,24,34568"}})));
    for (Group& group : plan.groups) {
      for (Case& planned : group.cases) planned.skip.clear();
    }
    CHECK(faults_of(session.run(plan).rows) == "");
  });
}

TEST_CASE("small collectives take log P rounds, up to 1,024 ranks", "[large]") {
  for (const unsigned ranks : {4U, 32U, 1024U}) {
    const auto rows = sim::measure(static_cast<int>(ranks), {.latency = 1us}, "latency",
                                   briefly({{"op", "barrier,bcast,allreduce"},
                                            {"sizes", "8"},
                                            {"mode", "nonblocking"},
                                            {"samples", "1"}}));
    CHECK(faults_of(rows) == "");
    for (const Row& row : rows) {
      CAPTURE(row.key.text(), ranks);
      CHECK(value(row, "time") == exactly(1e-6 * std::countr_zero(ranks)));
    }
  }
}

TEST_CASE("large collectives move each byte about once") {
  const auto rows = sim::measure(
      16, {.latency = 1ns, .bytes_per_ns = 1}, "latency",
      briefly({{"op", "bcast,reduce,allreduce"}, {"sizes", "160kB"}, {"mode", "blocking"}}));
  // A tree would take four times the 160 us of one transfer.
  for (const Row& row : rows) CHECK(value(row, "time") < 2.2 * 160e-6);
  CHECK(rows.size() == 3);
}

}  // namespace wirelap::test
