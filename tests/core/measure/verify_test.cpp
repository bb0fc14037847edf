// Which corruption the data check finds, in every test.

#include <algorithm>
#include <wirelap/results/facts.hpp>

#include "reports/about_run.hpp"
#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {
namespace {

using namespace std::chrono_literals;

/// A command line, and the size of the messages that carry its data.
struct Workload {
  std::string test;
  Settings::Text options;
  std::size_t bytes = 1024;
  int ranks = 2;
};

Workload with(Workload workload, const Settings::Text& options) {
  for (const auto& [name, value] : options) workload.options[name] = value;
  return workload;
}

Workload of_1k(const char* test, Settings::Text options = {}) {
  options.insert({"sizes", "1K"});
  return {test, options};
}

/// Those whose timed batches leave their data to a check.
std::vector<Workload> overwriting_workloads() {
  return {of_1k("latency", {{"op", "send"}}),
          of_1k("latency", {{"op", "put"}}),
          of_1k("latency", {{"op", "get"}}),
          of_1k("latency", {{"op", "accumulate"}}),
          of_1k("latency", {{"op", "bcast"}, {"root", "rotate"}}),
          of_1k("flood", {{"op", "send"}, {"window", "3"}}),
          of_1k("overlap", {{"op", "send"}}),
          of_1k("overlap", {{"op", "bcast"}, {"root", "rotate"}}),
          of_1k("chain", {{"op", "halo"}}),
          of_1k("links", {{"op", "bandwidth"}}),
          of_1k("model"),
          {"datatype", {{"op", "pack"}, {"count", "128"}}},
          {"congestion", {{"op", "latency"}, {"load", "incast"}, {"load-size", "16"}}, 8, 4}};
}

std::vector<Workload> relaying_workloads() {
  std::vector<Workload> all;
  for (const char* partners : {"ring", "pairwise", "alltoall"})
    all.push_back({"stress", {{"sizes", "1K"}, {"partners", partners}}, 1024, 3});
  for (const char* partners : {"random-pairs", "random-ring"})
    all.push_back(
        {"stress", {{"sizes", "1K"}, {"partners", partners}, {"patterns", "2"}}, 1024, 3});
  return all;
}

std::vector<Workload> all_workloads() {
  std::vector<Workload> all = overwriting_workloads();
  std::ranges::move(relaying_workloads(), std::back_inserter(all));
  return all;
}

struct Transfer {
  int from = 0;
  std::size_t number = 0;    ///< Among all that carry data, from 1.
  std::size_t of_rank = 0;   ///< Among those of its sender.
  std::size_t in_batch = 0;  ///< Among its sender's since that last used the control plane.
};

struct Trial {
  [[nodiscard]] bool found() const { return std::ranges::any_of(rows, &Row::has_wrong_data); }

  std::vector<Row> rows;
  std::size_t transfers = 0;
};

/// Runs `workload`, and flips the same bit in each transfer that `spoils` picks.
Trial run_spoiling(const Workload& workload, const std::function<bool(const Transfer&)>& spoils) {
  Trial trial;
  std::map<int, Transfer> last;
  std::map<int, std::size_t> control_messages;
  std::optional<sim::Fabric> fabric;
  const auto tamper = [&](int from, int /*to*/, std::span<std::byte> data) {
    if (data.size() != workload.bytes) return;
    const std::size_t control = fabric->control_messages[static_cast<std::size_t>(from)];
    const bool goes_on = std::exchange(control_messages[from], control) == control;
    Transfer& own = last[from];
    own = {from, ++trial.transfers, own.of_rank + 1, goes_on ? own.in_batch + 1 : 1};
    if (spoils(own)) data.back() ^= std::byte{1};
  };
  fabric.emplace(workload.ranks, sim::Model{.latency = 20us, .tamper = tamper});
  const Registry registry = sim::registry_on(*fabric);
  Settings::Text options = workload.options;
  options.insert({"mode", "nonblocking"});
  sim::run_job(*fabric, [&](Job& job) {
    std::vector<Row> rows = measure(registry, job, workload.test, options);
    if (job.rank() == 0) trial.rows = std::move(rows);
  });
  return trial;
}

Trial run_sound(const Workload& workload) {
  Trial trial = run_spoiling(workload, [](const Transfer&) { return false; });
  CHECK(faults_of(trial.rows) == "");
  return trial;
}

/// Spoils one transfer in each of some thirty runs, from the first transfer to the last.
void check_finds_any_single_transfer(const Workload& workload) {
  const std::size_t count = run_sound(workload).transfers;
  REQUIRE(count > 5);
  const std::size_t trials = std::min<std::size_t>(count, 31);
  for (std::size_t trial = 0; trial < trials; ++trial) {
    const std::size_t number = 1 + trial * (count - 1) / (trials - 1);
    CAPTURE(number, count);
    CHECK(
        run_spoiling(workload, [&](const Transfer& own) { return own.number == number; }).found());
  }
}

std::uint64_t checked_in(const Row& row) { return facts::checked.find(row.resolved).value(); }
std::uint64_t operations_in(const Row& row) {
  return facts::all_operations.find(row.resolved).value();
}

}  // namespace

TEST_CASE("corruption that starts in the last tenth of a run is found") {
  for (const Workload& workload : all_workloads()) {
    CAPTURE(workload.test, workload.options);
    const Workload own = with(workload, {{"samples", "4"}, {"iterations", "6"}});
    const std::size_t start = run_sound(own).transfers * 9 / 10;
    CHECK(run_spoiling(own, [&](const Transfer& next) { return next.number > start; }).found());
  }
}

TEST_CASE("one message in 25 is found by default, from either rank and wherever the count starts") {
  const auto [op, from] = GENERATE(std::pair{"send", 0}, std::pair{"send", 1}, std::pair{"put", 0});
  const std::string passes = GENERATE("1", "8");
  const Workload workload = of_1k("latency", {{"op", op}, {"passes", passes}});
  for (std::size_t phase = 0; phase < 25; ++phase) {
    CAPTURE(op, from, passes, phase);
    CHECK(run_spoiling(workload, [&, sender = from](const Transfer& own) {
            return own.from == sender && own.of_rank > 50 && own.of_rank % 25 == phase;
          }).found());
  }
}

TEST_CASE("one message in 25 is found in every test") {
  for (const Workload& workload : all_workloads()) {
    CAPTURE(workload.test, workload.options);
    CHECK(run_spoiling(with(workload, {{"samples", "2"}, {"iterations", "64"}}),
                       [](const Transfer& own) {
                         return own.from == 0 && own.of_rank > 70 && own.of_rank % 25 == 0;
                       })
              .found());
  }
}

TEST_CASE("corruption that only the timed batches have is found") {
  std::vector<Workload> workloads = overwriting_workloads();
  workloads.push_back(of_1k("flood", {{"op", "send"}, {"window", "3"}, {"buffers", "shared"}}));
  for (const Workload& workload : workloads) {
    CAPTURE(workload.test, workload.options);
    // A step that is checked by itself has at most a window of messages, and links' has 64.
    const std::size_t step = workload.test == "links" ? 64 : 12;
    const Workload own = with(workload, {{"samples", "1"},
                                         {"iterations", std::to_string(4 * step)},
                                         {"warmup", "0"},
                                         {"mode", "blocking,nonblocking"}});
    run_sound(own);
    CHECK(run_spoiling(own, [&](const Transfer& next) { return next.in_batch > step; }).found());
  }
}

TEST_CASE("each pass checks what its last timed batch left") {
  const Workload workload =
      of_1k("latency", {{"op", "put"}, {"samples", "8"}, {"iterations", "20"}, {"warmup", "0"}});
  for (int pass = 1; pass <= 8; ++pass) {
    int batches = 0;
    const Trial trial = run_spoiling(
        workload, [&](const Transfer& own) { return own.in_batch == 20 && ++batches == pass; });
    CHECK(trial.found());
    CHECK(batches == pass);
  }
}

TEST_CASE("supersteps have their data checked after the timed batches too") {
  // The message of a superstep with one double to put has a header as well.
  std::size_t bytes = 0;
  const Settings::Text options = briefly({{"op", "put"}, {"max-h", "1"}, {"iterations", "20"}});
  sim::measure(2, {.on_post = [&](int, Buffer data) { bytes = std::max(bytes, data.size); }}, "bsp",
               options);
  const Workload workload{"bsp", options, bytes};
  CHECK(run_spoiling(workload, [](const Transfer& own) { return own.in_batch > 10; }).found());
  check_finds_any_single_transfer(with(workload, {{"verify-all", ""}, {"iterations", "2"}}));
}

TEST_CASE("--verify-all finds any single transfer of any test") {
  std::vector<Workload> workloads = all_workloads();
  workloads.push_back({"congestion", {{"op", "latency"}, {"load-size", "1K"}}, 1024, 4});
  for (const Workload& workload : workloads) {
    CAPTURE(workload.test, workload.options);
    check_finds_any_single_transfer(with(
        workload, {{"verify-all", ""}, {"samples", "2"}, {"iterations", "2"}, {"warmup", "1"}}));
  }
}

TEST_CASE("--verify-all checks the pilot and the tail too") {
  check_finds_any_single_transfer(
      of_1k("latency", {{"op", "send"}, {"verify-all", ""}, {"tail", ""}, {"time", "1ms"}}));
}

TEST_CASE("stress finds any single transfer by default") {
  for (const Workload& workload : relaying_workloads()) {
    CAPTURE(workload.options);
    check_finds_any_single_transfer(with(workload, {{"duration", "500us"}, {"passes", "2"}}));
  }
}

TEST_CASE("stress follows each of several large messages in flight") {
  for (const char* partners : {"random-pairs", "random-ring"}) {
    const Workload workload{
        "stress", briefly({{"partners", partners}, {"patterns", "1"}, {"sizes", "33K"}}), 33 << 10};
    check_finds_any_single_transfer(workload);
    check_finds_any_single_transfer(with(workload, {{"verify-all", ""}, {"iterations", "1"}}));
    // An even number of these flips would leave the data right.
    const std::size_t start = run_sound(workload).transfers / 2;
    CHECK(run_spoiling(workload, [&](const Transfer& own) { return own.number > start; }).found());
  }
}

TEST_CASE("--verify-all times the same operations, and its rows have a param") {
  const std::string test = GENERATE("latency", "flood", "overlap");
  Settings::Text options = briefly({{"op", every_operation}, {"sizes", "40"}, {"verify-all", ""}});
  std::vector<Row> rows = sim::measure(3, {.buffers = false, .reorders = true}, test, options);
  drop_skips(rows, {"equal partitions"});
  CHECK(faults_of(rows) == "");
  for (const Row& row : rows) {
    CAPTURE(row.key.text());
    CHECK(axes::verify_all.of(row));
    CHECK(checked_in(row) == (row.key.bytes ? operations_in(row) : 0));
  }
  options["op"] = "send";
  const Row all = sim::measure(2, {}, test, options).back();
  options.erase("verify-all");
  CHECK(value(all, "time") == exactly(value(sim::measure(2, {}, test, options).back(), "time")));
}

TEST_CASE("--verify-all refuses what it would undo") {
  const auto with_all = [](const char* name, const char* text) {
    return sim::measure(2, {}, "flood",
                        briefly({{"sizes", "8"}, {"verify-all", ""}, {name, text}}));
  };
  CHECK_THAT(with_all("cache", "cold").at(0).reason, says("--verify-all writes fresh data"));
  CHECK_THAT(with_all("buffers", "shared").at(0).reason, says("--verify-all writes fresh data"));
  CHECK_THROWS_WITH(with_all("no-verify", ""), says("give one"));
}

TEST_CASE("sums that long batches would overflow, round or compound are not taken for wrong") {
  for (const Settings::Text& options :
       {Settings::Text{{"op", "atomics"}, {"type", "int8,float,int32,double"}},
        {{"op", "accumulate"}, {"type", "int32,int64"}, {"iterations", "33000"}},
        {{"op", "atomics"}, {"type", "int64"}, {"completion", "local"}}}) {
    Settings::Text own = options;
    own.insert({{"sizes", "8"}, {"iterations", "301"}, {"samples", "1"}, {"mode", "blocking"}});
    for (const char* test : {"latency", "flood"}) {
      std::vector<Row> rows =
          sim::measure(2, {.limits = {.flushes_in_order = false}}, test, briefly(own));
      drop_skips(rows, {"takes only --type"});
      CHECK(faults_of(rows) == "");
    }
  }
}

TEST_CASE("the further checks take a tenth of a case's time") {
  Settings::Text options{{"op", "put"},    {"sizes", "8K"},       {"mode", "blocking"},
                         {"samples", "8"}, {"iterations", "500"}, {"warmup", "0"}};
  const Row row = only(sim::measure(2, {.latency = 1us}, "latency", options));
  // The samples take 4 ms. A checked step takes 21 us: 6 for each of three agreements among the
  // ranks, and 3 for the put and the messages around it. The first step and the eight that the
  // samples leave are checked besides.
  CHECK(static_cast<double>(checked_in(row)) == Approx(9 + 400.0 / 21).margin(3));
  options["no-verify"] = "";
  CHECK(checked_in(only(sim::measure(2, {}, "latency", options))) == 0);
}

TEST_CASE("the summary tells how much was checked") {
  const auto tally_with = [](Settings::Text options) {
    options.insert({{"op", "put,barrier"}, {"sizes", "8K"}, {"passes", "1"}});
    return tally_of({.rows = sim::measure(2, {}, "latency", briefly(options)), .complete = true});
  };
  CHECK_THAT(tally_with({}), says("0 failed. Data verified in 4 of 14 operations."));
  CHECK_THAT(tally_with({{"verify-all", ""}}), says("All data verified, in 14 operations."));
  CHECK_THAT(tally_with({{"no-verify", ""}}), says("Data was not verified."));
  CHECK_THAT(tally_of({.rows = {{.verified = true}}}), says("in an unknown share"));
}

TEST_CASE("a fault in any of overlap's three operations is found") {
  const std::size_t place = GENERATE(0U, 1U, 2U);
  CHECK(run_spoiling(of_1k("overlap", {{"op", "put"}}), [&](const Transfer& own) {
          return own.of_rank > 30 && own.of_rank % 3 == place;
        }).found());
}

TEST_CASE("a slow case whose batches cannot be checked still has a check in each pass") {
  const Row row =
      run_sound({"latency", {{"op", "send"}, {"cache", "cold"}, {"sizes", "8K"}, {"time", "1us"}}})
          .rows.at(0);
  CHECK(checked_in(row) > facts::passes.find(row.resolved).value());
}

}  // namespace wirelap::test
