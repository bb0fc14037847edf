#include <wirelap/suites/payload.hpp>

#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

using namespace std::chrono_literals;

TEST_CASE("latency is the fabric's own, whatever the skew between ranks") {
  const auto rows =
      sim::measure(GENERATE(2, 3, 4), {.latency = 2us, .bytes_per_ns = 1}, "latency",
                   {{"op", "send,put,get"}, {"sizes", "1000"}, {"tail", ""}, {"time", "200us"}});
  REQUIRE(rows.size() == 6);
  CHECK(faults_of(rows).empty());
  for (const Row& row : rows) {
    CHECK(value(row, "time") == exactly(3e-6));
    CHECK(value(row, "p99") == exactly(3e-6));
    if (row.key.mode == Mode::nonblocking) CHECK(value(row, "vs_blocking") == exactly(1));
  }
}

TEST_CASE("a synchronous send waits for its receiver's answer") {
  const auto rows = sim::measure(
      2, {.latency = 2us}, "flood",
      briefly({{"op", "send,ssend"}, {"sizes", "8"}, {"iterations", "10"}, {"mode", "blocking"}}));
  // Ten trips one way or there and back. The window's acknowledgement follows the last answer.
  CHECK(value(only(rows, {"send"}), "time") == exactly(22e-6 / 10));
  CHECK(value(only(rows, {"ssend"}), "time") == exactly(42e-6 / 10));
}

TEST_CASE("options that contradict each other, or fit no operation, say so") {
  const auto measure = [](Options::Given options) {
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

TEST_CASE("a flood ends when the data has arrived, and sums over pairs and directions") {
  const sim::Model model{.latency = 2us, .bytes_per_ns = 1};
  Options::Given options =
      briefly({{"op", "send,put"}, {"sizes", "1000"}, {"window", "10"}, {"iterations", "20"}});
  const auto rows = sim::measure(4, model, "flood", options);
  // A window: 10 us on the wire, 2 us for the last message, and 2 us for the acknowledgement.
  const Row& send = only(rows, {"send", "nonblocking"});
  CHECK(value(send, "time") == exactly(1.4e-6));
  CHECK(value(send, "pair_bandwidth") == exactly(1000 / 1.4e-6));
  CHECK(value(send, "bandwidth") == exactly(2000 / 1.4e-6));
  CHECK(value(send, "rate") == exactly(2 / 1.4e-6));
  CHECK(value(only(rows, {"put", "nonblocking"}), "time") == exactly(1.2e-6));
  CHECK(value(only(rows, {"put", "blocking"}), "time") == exactly(3e-6));

  options["bidirectional"] = "";
  const auto both_ways = sim::measure(2, model, "flood", options);
  const Row& put = only(both_ways, {"put", "nonblocking"});
  CHECK(value(put, "bandwidth") == exactly(2000 / value(put, "time")));
}

TEST_CASE("no option of flood deadlocks or loses data on a hostile fabric") {
  const Options::Given option = GENERATE(
      Options::Given{}, Options::Given{{"bidirectional", ""}}, Options::Given{{"window", "all"}},
      Options::Given{{"window", "1"}}, Options::Given{{"window", "4"}, {"buffers", "shared"}},
      Options::Given{{"completion", "local"}}, Options::Given{{"pairs", "2:1"}},
      Options::Given{{"persistent", ""}, {"op", "send,exchange"}},
      Options::Given{
          {"persistent", ""}, {"bidirectional", ""}, {"buffers", "shared"}, {"op", "send"}});
  Options::Given options = option;
  options.insert({{"op", "all"}, {"sizes", "0,8,1000"}, {"iterations", "9"}});
  auto rows = sim::measure(3, {.buffers = false, .retries = 0.3, .reorders = true}, "flood",
                           briefly(options));
  drop_skips(rows, {"one way at a time", "equal partitions"});
  CHECK(faults_of(rows) == "");
}

TEST_CASE("the window shrinks to the memory cap and the queues, unless it is all") {
  const auto window = [](Options::Given options, std::size_t queue) {
    options.insert({{"op", "put"},
                    {"mode", "nonblocking"},
                    {"samples", "1"},
                    {"warmup", "0"},
                    {"no-verify", ""}});
    return text_of(
        only(sim::measure(2, {.limits = {.in_flight = queue}}, "flood", options)).resolved,
        "window");
  };
  CHECK(window({{"sizes", "8"}}, 100) == "64");
  CHECK(window({{"sizes", "8"}}, 16) == "16");
  CHECK(window({{"sizes", "8"}, {"iterations", "5"}}, 16) == "5");
  CHECK(window({{"sizes", "8"}, {"window", "all"}}, 16) == "1000");
  CHECK(window({{"sizes", "24M"}, {"iterations", "3"}}, 100) == "2");
}

TEST_CASE("pairs span hosts, and the rank left over is named") {
  const auto resolved = [](int ranks, int per_host) {
    return only(sim::measure(ranks, {.ranks_per_host = per_host}, "latency",
                             briefly({{"op", "send"}, {"sizes", "8"}, {"mode", "blocking"}})))
        .resolved;
  };
  CHECK(text_of(resolved(4, 2), "pairs") == "0:2,1:3");
  CHECK(text_of(resolved(3, 2), "pairs") == "0:2");
  CHECK(text_of(resolved(3, 2), "across_hosts") == "true");
  CHECK(text_of(resolved(3, 3), "idle_ranks") == "2");
  CHECK(text_of(resolved(3, 3), "across_hosts") == "false");
}

TEST_CASE("one corrupted byte fails every test and operation") {
  // Overlap's ranks agree on their start in messages of eight bytes.
  const auto flip = [](int, int, std::span<std::byte> data) {
    if (data.size() >= 24 || data.size() == 4) data.back() ^= std::byte{1};
  };
  const std::string test = GENERATE("latency", "flood", "overlap", "stress");
  for (const Row& row : sim::measure(
           3, {.meddle = flip}, test,
           briefly(test == "stress"
                       ? Options::Given{{"sizes", "200"}}
                       : Options::Given{{"op", "all"}, {"sizes", "200"}, {"type", "int32"}}))) {
    if (row.key.op == "barrier") continue;
    CAPTURE(row.key.text());
    CHECK(row.status == Status::failed);
    CHECK(row.verified == false);
    CHECK_THAT(row.reason, says("wrong data on rank"));
    CHECK(row.metrics.empty());
  }
}

TEST_CASE("stale, misplaced and missing data all show") {
  std::vector<std::byte> bytes(GENERATE(1U, 100U));
  const Buffer buffer{bytes.data(), bytes.size()};
  const auto expect = [&](Expectation& expected) { expected.copy(buffer, 1, 3); };
  const auto fault = [&](const Payload& payload) { return payload.fault(expect).has_value(); };
  const Payload payload{.pass = 7, .slot = 2};
  payload.write(buffer, 1, 3);
  CHECK(!fault(payload));
  CHECK(fault({.pass = 8, .slot = 2}));
  CHECK(fault({.pass = 7, .slot = 3}));
  payload.spoil(expect);
  CHECK(fault(payload));
  payload.write(buffer, 0, 3);
  CHECK(fault(payload));
  payload.write(buffer, 1, 11);
  CHECK(fault(payload));
}

TEST_CASE("what cannot run is skipped with its reason, and the rest goes on") {
  const auto reason = [](int ranks, const sim::Model& model, const char* op, const char* sizes) {
    const auto rows = sim::measure(ranks, model, "latency",
                                   briefly({{"op", op}, {"sizes", sizes}, {"mode", "blocking"}}));
    CHECK(rows.front().status == Status::skipped);
    if (rows.size() > 1) CHECK(rows.back().status == Status::ok);
    return rows.front().reason;
  };
  CHECK_THAT(reason(1, {}, "send,bcast", "8"), says("needs two ranks"));
  CHECK_THAT(reason(2, {.limits = {.message = 100}}, "send", "101,100"), says("at most 100 bytes"));
  CHECK_THAT(reason(2, {.limits = {.without_rma = "no RMA here"}}, "get,send", "8"),
             says("no RMA here"));
  CHECK_THAT(reason(2, {}, "allreduce", "12,16"), says("no whole number of double"));
  CHECK_THAT(reason(4, {.memory = 1 << 30}, "alltoall", "64M,8"), says("needs 2 GiB of memory"));
  CHECK_THAT(reason(4, {}, "alltoall", "4000000T"), says("EiB of memory"));
  CHECK(sim::measure(2, {}, "latency", briefly({{"op", "reduce"}, {"sizes", "1:8"}})).size() == 2);
}

TEST_CASE("a library's error is an error, not a skip") {
  const auto fail = [](int, int, std::span<std::byte> data) {
    if (data.size() == 8) throw Error("the link is down");
  };
  CHECK_THROWS_WITH(sim::measure(2, {.meddle = fail}, "latency", {{"sizes", "8"}}),
                    "the link is down");
}

}  // namespace wirelap::test
