#include "support/catch.hpp"
#include "support/other_tool.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

TEST_CASE("options that contradict each other, or fit no operation, say so") {
  const auto measure = [](Settings::Text options) {
    options.insert({{"sizes", "8"}, {"mode", "blocking"}});
    return sim::measure(2, {}, "latency", briefly(options));
  };
  CHECK_THROWS_WITH(measure({{"rma-sync", "fence"}, {"completion", "local"}}),
                    says("leave out --completion"));
  CHECK_THROWS_WITH(measure({{"persistent", ""}, {"root", "rotate"}}),
                    says("fixes a collective's root"));
  CHECK_THROWS_WITH(measure({{"persistent", ""}, {"algorithm", "portable"}}),
                    says("library's own"));
  CHECK_THROWS_WITH(measure({{"dims", "5"}}), says("--dims"));
  CHECK_THAT(only(measure({{"op", "compare-swap"}, {"type", "float"}})).reason,
             says("int32 or int64"));
  CHECK_THAT(only(measure({{"op", "psend"}, {"partitions", "3"}})).reason,
             says("3 equal partitions"));
  CHECK_THAT(only(measure({{"op", "put"}, {"rma-sync", "lock"}})).reason, says("MPI's windows"));
  CHECK_THAT(only(measure({{"op", "put"}, {"rma-memory", "create"}})).reason,
             says("MPI's windows"));
  CHECK_THAT(only(measure({{"op", "bcast"}, {"persistent", ""}})).reason,
             says("no persistent bcast"));
  CHECK(only(measure({{"op", "fetch-add"}, {"sizes", "1:1K"}})).key.text() ==
        "latency fetch-add sim blocking 8 B type=int64");
}

TEST_CASE("what cannot run is skipped with its reason, and the rest goes on") {
  const auto reason = [](int ranks, const sim::Model& model, const char* op, const char* sizes,
                         Status of_last_row = Status::ok) {
    const auto rows = sim::measure(ranks, model, "latency",
                                   briefly({{"op", op}, {"sizes", sizes}, {"mode", "blocking"}}));
    CHECK(rows.front().status == Status::skipped);
    CHECK(rows.back().status == of_last_row);
    return rows.front().reason;
  };
  CHECK_THAT(reason(1, {}, "bcast", "8", Status::skipped), says("no data crosses between ranks"));
  CHECK_THAT(reason(2, {.limits = {.message = 100}}, "send", "101,100"), says("at most 100 bytes"));
  CHECK_THAT(reason(2, {.limits = {.without_rma = "no RMA here"}}, "get,send", "8"),
             says("no RMA here"));
  CHECK_THAT(reason(2, {}, "allreduce", "12,16"), says("no whole number of double"));
  CHECK_THAT(reason(4, {.memory = 1 << 30}, "alltoall", "64M,8"), says("needs 2 GiB of memory"));
  CHECK_THAT(reason(4, {}, "alltoall", "4000000T", Status::skipped), says("EiB of memory"));
  CHECK(sim::measure(2, {}, "latency", briefly({{"op", "reduce"}, {"sizes", "1:8"}})).size() == 2);
}

TEST_CASE("a library's error is an error, not a skip") {
  const auto fail = [](int, int, std::span<std::byte> data) {
    if (data.size() == 8) throw Error("the link is down");
  };
  CHECK_THROWS_WITH(sim::measure(2, {.tamper = fail}, "latency", {{"sizes", "8"}}),
                    "the link is down");
}

TEST_CASE("in a sweep, only the combinations that contradict each other are skipped") {
  const auto rows = sim::measure(3, {}, "latency",
                                 briefly({{"op", "put,bcast"},
                                          {"sizes", "8"},
                                          {"mode", "blocking"},
                                          {"completion", "remote,local"},
                                          {"rma-sync", "flush,fence"},
                                          {"root", "1,rotate"}}));
  CHECK(rows.size() == 4 + 2);
  CHECK(rows.at(2).key.text() == "latency put sim blocking 8 B completion=local");
  CHECK(rows.at(2).status == Status::ok);
  CHECK(only(rows, {"completion=local", "rma-sync=fence"}).status == Status::skipped);
  CHECK(only(rows, {"root=rotate"}).verified == true);
  const auto both = sim::measure(2, {}, "latency",
                                 briefly({{"op", "bcast"},
                                          {"sizes", "8"},
                                          {"mode", "blocking"},
                                          {"persistent", "false,true"},
                                          {"algorithm", "portable"}}));
  CHECK(both.at(0).status == Status::ok);
  CHECK_THAT(both.at(1).reason, says("library's own"));
}

TEST_CASE("on one rank every case of every test is skipped, since no data crosses") {
  for (const Test& test : standard_tests().tests()) {
    Settings::Text options{{"op", "all"}};
    const OtherTool alone(1);
    if (test.name == "replay") options["trace"] = alone.save();
    if (test.name == "bsp") options.insert({{"include-self", ""}, {"max-h", "1"}});
    if (test.name == "latency" || test.name == "flood" || test.name == "overlap")
      options["sizes"] = "64";
    const auto rows = sim::measure(1, {}, test.name, options);
    CHECK(!rows.empty());
    for (const Row& row : rows) {
      CAPTURE(row.key.text());
      CHECK(row.status == Status::skipped);
      CHECK_THAT(row.reason, says("needs two ranks") || says("needs four ranks"));
    }
  }
}

TEST_CASE(
    "a library that keeps a shared core gives no time where it waits, but its data is checked") {
  const auto timed = [](bool one_core, bool waits_yield) {
    std::string cases;
    for (const Row& row :
         sim::measure(2, {.limits = {.waits_yield = waits_yield}, .one_core = one_core}, "latency",
                      briefly({{"op", "send,put,bcast"}, {"sizes", "8"}}))) {
      CHECK(row.verified == true);
      CHECK(row.metrics.empty() == (row.reason.find("share a core") != std::string::npos));
      if (row.status == Status::ok)
        cases += row.key.op + (row.key.mode == Mode::blocking ? " " : "+ ");
    }
    return cases;
  };
  CHECK(timed(true, false) == "send+ ");
  CHECK(timed(true, true) == "send send+ put put+ bcast bcast+ ");
  CHECK(timed(false, false) == timed(true, true));
}

}  // namespace wirelap::test
