// The data check, on an MPI that spoils some messages.

#include <csignal>

#include "support/process.hpp"

namespace wirelap::test {
namespace {

/// Runs `command` on two ranks, with the `schedule` of spoiling_mpi.cpp.
Outcome spoiled(const Sandbox& box, const std::string& schedule, const std::string& command) {
  return box.run("$MPIRUN -n 2 env LD_PRELOAD=$BUILD/tests/libspoiling_mpi.so SPOIL='" + schedule +
                 "' " + command);
}

const std::string sends = " --backend mpi --op send --sizes 1K -o r.json";

}  // namespace

TEST_CASE("a run fails if MPI spoils its later messages, or one in 25", "[data]") {
  const std::string schedule = GENERATE("200 1", "200 25");
  const Sandbox box;
  const Outcome outcome =
      spoiled(box, schedule, "wirelap run latency flood --iterations 128 --samples 8" + sends);
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.out, says("4 rows: 0 ok, 0 skipped, 4 failed.") && !says("verified"));
  const json rows = box.read_json("r.json")["results"];
  for (const json& row : rows) CHECK(row["verified"] == false);
}

TEST_CASE("a run that is stopped keeps the wrong data that it has seen in a long group", "[data]") {
  const Sandbox box;
  box.write("r.json.data-right", "");
  Sandbox::Running run = box.start(
      "LD_PRELOAD=$BUILD/tests/libspoiling_mpi.so SPOIL='1 0' wirelap run stress --backend mpi "
      "--sizes 1K "
      "--duration 10m --passes 1 -o r.json");
  REQUIRE(eventually([&] { return std::filesystem::exists(box.path() / "r.json.data-wrong"); }));
  run.signal(SIGINT);
  CHECK(run.wait().code == 130);
  CHECK(box.read_json("r.json")["results"].at(0)["verified"] == false);
}

TEST_CASE("--verify-all finds a single message, and its rows are cases of their own", "[data]") {
  const Sandbox box;
  const std::string command = "wirelap run latency --mode blocking" + brief + sends;
  const Outcome outcome = spoiled(box, "11 0", command + " --verify-all");
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.err, says("byte 512 of 1024"));

  // One step checks the data first, and each of the five later passes has one to warm up.
  CHECK_THAT(box.output_of(command + " --verify-all"),
             says("All data verified, in 30 operations."));
  const json row = box.read_json("r.json")["results"][0];
  CHECK(row["params"] == json{{"verify-all", true}});
  CHECK(row["resolved"]["checked"] == 30);
  CHECK_THAT(box.output_of(command), says("Data verified in ") && !says("All data"));
  check_refusal(command + " --verify-all --no-verify", "give one");
}

TEST_CASE("osu -c checks every message, and prints Fail for a single one", "[data]") {
  const auto [program, messages] = GENERATE(std::pair{"latency", 56}, std::pair{"bw -W 4", 4 * 56});
  const std::string command =
      std::string("wirelap osu ") + program + " -c -m 512:2048 -i 50 -x 5 -o r.json";
  const Sandbox box;
  for (const int message : {5, messages / 2, messages}) {
    CAPTURE(command, message);
    const Outcome outcome = spoiled(box, std::to_string(message) + " 0", command);
    CHECK(outcome.code == 1);
    CHECK(occurrences(outcome.out, " Fail\n") == 1);
    CHECK(occurrences(outcome.out, " Pass\n") == 2);
  }
  CHECK(spoiled(box, std::to_string(messages + 1) + " 0", command).code == 0);
  const json row = box.read_json("r.json")["results"][1];
  CHECK(row["resolved"]["checked"] == messages);
  CHECK(!row["params"].contains("verify-all"));
}

TEST_CASE("imb fails if MPI spoils one message in 25", "[data]") {
  const std::string benchmark = GENERATE("PingPong", "Uniband");
  const Sandbox box;
  const Outcome outcome = spoiled(box, "300 25", "wirelap imb " + benchmark + " -msglog 10:10");
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.err, says("wrong data"));
}

TEST_CASE("wirelap's own benchmarks check their data after each trial, and say how much",
          "[embedding]") {
  const Sandbox box;
  const std::string command =
      "wirelap-gbench latency --mode blocking --benchmark_repetitions=4" + sends + short_time;
  const Outcome outcome = spoiled(box, "3 1", command);
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.out, says("wrong data on rank"));

  box.output_of(command + " --verify-all");
  const json row = box.read_json("r.json")["results"][0];
  CHECK(row["params"] == json{{"verify-all", true}});
  CHECK(row["resolved"]["checked"] > 4);
  CHECK(row["resolved"]["checked"] == row["resolved"]["all_operations"]);
}

}  // namespace wirelap::test
