#include <set>
#include <sstream>

#include "support/process.hpp"

namespace wirelap::test {

TEST_CASE("bad input gets one clear message and exit code 2", "[run]") {
  for (const auto& [arguments, text] : std::vector<std::pair<std::string, std::string>>{
           {"runn", "did you mean 'run'"},
           {"run latncy", "did you mean 'latency'"},
           {"run --op sned", "did you mean 'send'"},
           {"run --op vector", "wirelap run datatype"},
           {"run --backend mip", "did you mean 'mpi'"},
           {"run --backend ofi:nonesuch", "present: "},
           {"run --backend ofi:tcp --domain nonesuch", "present: "},
           {"run --sises 8", "did you mean '--sizes'"},
           {"run --sizes", "--sizes"},
           {"run --sizes -8", "negative"},
           {"run --sizes 8X", "not a size"},
           {"run --sizes 99999999999G", "too large"},
           {"run --sizes 4K:8", "ends below its start"},
           {"run --iterations 0", "--iterations"},
           {"run --samples 0", "--samples"},
           {"run --passes 0", "--passes"},
           {"run --cache hot", "warm, cold"},
           {"run --align 3", "no power of two"},
           {"run --window 0", "--window"},
           {"run --window 8,0", "--window: '0'"},
           {"run --samples 5,6", "takes one value, not a list"},
           {"run --bidirectional=maybe", "--bidirectional: unknown value 'maybe'"},
           {"run --pairs 0:1/0:2", "--pairs: there is no rank 2"},
           {"run -n 0", "--ranks"},
           {"run --mode both", "blocking, nonblocking"},
           {"run --pairs 0:0", "named twice"},
           {"run --cpus 99999", "cannot bind"},
           {"run --cpus 3-1", "--cpus: the range '3-1' ends below"},
           {"run --cpus 0-", "--cpus: ''"},
           {"run links -n 40000 --dry-run", "at most 32768 hosts"},
           {"run latency --window 4", "no selected test uses --window"},
           {"run -o missing/r.json", "cannot write 'missing/r.json'"},
           {"run -o r.txt", ".json"},
           {"run --op bcast --root 2", "no rank 2 in a job of 2"},
           {"run --op reduce --sizes 1:4", "no case"},
           {"run overlap --work fast", "no amount of work"},
           {"run overlap --work 0x", "no amount of work"},
           {"run overlap --polls -1", "--polls"},
           {"run stress --align 48", "no power of two"},
           {"run stress --duration 10m --iterations 5", "give one"},
           {"run datatype --count 0", "--count"},
           {"run datatype --stride 0", "--stride"},
           {"run datatype --block 0", "--block"},
           {"run datatype --block 25", "would overlap"},
       }) {
    check_refusal("wirelap " + arguments, text);
  }
  check_refusal("$MPIRUN -n 3 wirelap run --sizes 8X", "not a size");
}

TEST_CASE("a run prints a table and saves results that describe themselves", "[run]") {
  const Sandbox box;
  const Outcome outcome = box.run(
      "MY_SECRET=hush wirelap run --sizes 8,4K --tail --label '=try' -o r.json -o r.csv" + brief);
  REQUIRE(outcome.code == 0);
  CHECK(occurrences(outcome.err, "wirelap: ") == occurrences(outcome.err, "wirelap: warning: "));
  CHECK_THAT(outcome.out, says("clock resolution") && says("flood put: bandwidth in MB/s") &&
                              says("p999") &&
                              says("48 rows: 48 ok, 0 skipped, 0 failed. Data verified in "));
  std::istringstream table(outcome.out);
  for (std::string line; std::getline(table, line);)
    CHECK(line.size() - occurrences(line, "±") <= 100);

  const json results = box.read_json("r.json");
  CHECK(results["format"] == "wirelap-results");
  CHECK(results["version"] == 1);
  CHECK(results["complete"] == true);
  CHECK(results["context"]["label"] == "=try");
  CHECK(results["context"]["backends"]["ofi:shm"]["provider"] == "shm");
  CHECK(results["context"]["ranks"].size() == 2);
  CHECK(occurrences(results.dump(), "hush") == 0);
  REQUIRE(results["results"].size() == 48);
  for (const json& row : results["results"]) {
    const json& time = row["metrics"]["time"];
    CHECK(row["verified"] == true);
    CHECK(row["params"].empty());
    CHECK(row["samples"].size() == 6);
    CHECK(time["unit"] == "s");
    CHECK(time["ci"][0] <= time["value"]);
    CHECK(time["ci"][0] > 0);
    CHECK(row["metrics"].contains("vs_blocking") == (row["mode"] == "nonblocking"));
    CHECK(row["metrics"].contains("vs_mpi") == (row["backend"] == "ofi:shm"));
  }
  CHECK(occurrences(box.read("r.csv"), "\n'=try,") == 48);
}

TEST_CASE("a list gives a case for each value, and each has its place in the table", "[run]") {
  const Sandbox box;
  const std::string table = box.output_of(
      "wirelap run flood --op put --sizes 8 --backend mpi --window 1,4 --rma-sync flush,fence "
      "--bidirectional=false,true --wait poll,native -o r.json" +
      brief);
  CHECK_THAT(table, says("24 rows: 24 ok") && says("flood put (window=1): ") &&
                        says("flood put (bidirectional=true, rma-sync=fence, window=4): "));
  CHECK(occurrences(table, "[mpi wait=native]") == 8);
  std::set<std::string> keys;
  const json results = box.read_json("r.json");
  for (const json& row : results["results"]) {
    keys.insert(row["mode"].dump() + row["params"].dump());
    CHECK(row["resolved"]["window"] == row["params"]["window"]);
  }
  CHECK(keys.size() == 24);
}

TEST_CASE("a skip is visible, and a failure only if strict or if nothing could run", "[run]") {
  const Sandbox box;
  const std::string command = "wirelap run latency --backend mpi --op send --sizes 2G,8" + brief;
  const Outcome lenient = box.run(command);
  CHECK(lenient.code == 0);
  CHECK_THAT(lenient.out, says("skipped [mpi; 2G]"));
  CHECK(box.run(command + " --strict --quiet").code == 1);
  const Outcome alone = box.run("wirelap run -n 1 --sizes 8");
  CHECK(alone.code == 1);
  CHECK_THAT(alone.err, says("needs two ranks"));
}

TEST_CASE("more ranks than cores run every collective, flagged", "[run]") {
  const Sandbox box;
  const Outcome outcome = box.run(
      "taskset -c 0 wirelap run latency -n 5 --op collectives --sizes 8,64K --per-rank -o r.json" +
      brief);
  CHECK(outcome.code == 0);
  CHECK_THAT(outcome.out, says("What looks wrong:\n  oversubscribed: 5 ranks") &&
                              says("barrier_time") && says("Warning: oversubscribed"));
  const json rows = box.read_json("r.json")["results"];
  CHECK(rows.size() == 4 * (1 + 15 * 2));
  for (const json& row : rows) {
    CHECK_THAT(row["warnings"][0].get<std::string>(), says("oversubscribed"));
    CHECK(row["per_rank"].size() == 5);
  }
}

TEST_CASE("stress takes 64 MiB, and a soak prints a line at intervals", "[run]") {
  const Sandbox box;
  CHECK(box.run("wirelap run stress --sizes 64M --samples 1 --iterations 1 --strict").code == 0);
  const Outcome soak =
      box.run("wirelap run stress --sizes 4K --backend ofi --mode blocking --duration 2s");
  CHECK(soak.code == 0);
  CHECK(occurrences(soak.err, "per step, data right") >= 10);
}

TEST_CASE("the other ways to look around measure nothing", "[run]") {
  const Sandbox box;
  CHECK_THAT(box.run("wirelap run --dry-run -o r.json").out, says("552 rows on 2 ranks"));
  CHECK(!std::filesystem::exists(box.path() / "r.json"));
  CHECK_THAT(box.run("wirelap list").out,
             says("reduce-scatter") && says("ofi:shm") && says("iovec"));
  CHECK_THAT(box.run("wirelap info").out, says("resolution") && says("delivery-complete"));
  const std::string basics = box.output_of("wirelap run --help");
  CHECK_THAT(basics, says("--sizes") && says("--help-all") && !says("--window"));
  CHECK(occurrences(basics, "\n") <= 23);
  CHECK_THAT(box.run("wirelap run --help-all").out,
             says("Examples:") && says("--window N|all") &&
                 says("(default 30ms; overlap 150ms; step 150ms;") && says("model 10ms;"));
}

TEST_CASE("repeated lists add up, and processors may be ranges", "[run]") {
  const Sandbox box;
  box.output_of(
      "wirelap run latency --op send --op put --sizes 8 --sizes 16,8 --backend mpi "
      "--mode blocking --cpus 0-1:2 --cpus 0-0 -o r.json" +
      brief);
  const json results = box.read_json("r.json");
  std::string cases;
  for (const json& row : results["results"])
    cases += row["op"].get<std::string>() + row["bytes"].dump() + " ";
  CHECK(cases == "send8 send16 put8 put16 ");
  CHECK(results["context"]["ranks"][1]["cpus"] == json::array({0}));
}

TEST_CASE("an option that changes nothing is named", "[run]") {
  const auto ignored = [](const std::string& arguments) {
    const Outcome outcome = Sandbox().run("wirelap run --dry-run " + arguments);
    CHECK(outcome.code == 0);
    std::istringstream lines(outcome.err);
    std::string names;
    for (std::string program, warning, name, rest;
         lines >> program >> warning >> name && std::getline(lines, rest);)
      names += name + " ";
    return names;
  };
  CHECK(
      ignored("--op send --dims 3 --type float --rma-sync fence --algorithm portable --sizes 8") ==
      "--algorithm --dims --rma-sync --type ");
  CHECK(ignored("--op put,allreduce --persistent --root 1 --type float --rma-memory create") ==
        "--root ");
  CHECK(ignored("--op put --persistent --backend mpi --domain lo") == "--domain --persistent ");
  CHECK(ignored("--op barrier,fetch-add --sizes 8 --backend ofi:shm --domain lo --wait native") ==
        "--domain --sizes --wait ");
  CHECK(ignored("--backend mpi,ofi:tcp --domain lo --wait native --time 1ms --time 2ms") ==
        "--time ");
  CHECK(ignored("links congestion -n 4 --op latency --sizes 8 --load none --load-size 1M") ==
        "--load-size --sizes ");
  CHECK(ignored("overlap --mode blocking --polls 5 --wait native") == "--polls --wait ");

  const std::string run = "wirelap run latency --op send --sizes 8 --quiet" + brief;
  CHECK_THAT(Sandbox().run("$MPIRUN -n 1 " + run + " : -n 1 " + run + " -o r.json").err,
             says("-o r.json on rank 1 is ignored"));
  CHECK_THAT(Sandbox().run("wirelap osu latency -m 8 -i 3").err, !says("ignored"));
}

TEST_CASE("a terminal shows the pass and the time left", "[run]") {
  const std::string shown = Sandbox().output_of(
      "script -qec 'wirelap run latency --op send --sizes 8 --time 500ms --precision 0.001% "
      "--passes 3' /dev/null");
  CHECK_THAT(shown, says("pass 1 of 3") && says("pass 3 of 3") && says(" s left"));
}

TEST_CASE("the context tells the host, and a row the pages that it got", "[run]") {
  const Sandbox box;
  box.output_of("wirelap run latency --op send --sizes 1M --pages huge -o r.json" + brief);
  const json results = box.read_json("r.json");
  const json& context = results["context"];
  CHECK(context["kernel_release"].get<std::string>() + "\n" == box.output_of("uname -srm"));
  CHECK(context["system"].get<std::string>() ==
        box.output_of("sh -c '. /etc/os-release; printf %s \"$PRETTY_NAME\"'"));
  for (const char* key : {"processor", "governor", "huge_page_policy", "numa_nodes"})
    CHECK(context[key].get<std::string>() != "");
  CHECK(context["load_average"].is_number());
  for (const json& row : results["results"]) {
    const bool got_them = row["resolved"]["huge_share"] >= 0.95;
    CHECK((row["resolved"]["pages"] == "huge") == got_them);
    CHECK((occurrences(row["warnings"].dump(), "lie in normal pages") == 0) == got_them);
  }
}

TEST_CASE("the plan of a large job is answered", "[run]") {
  CHECK_THAT(
      Sandbox().output_of("wirelap run links -n 20000 --backend mpi --mode blocking --dry-run"),
      says("59997 rows on 20000 ranks"));
}

TEST_CASE("links refuses the options of a prolog that it cannot honour", "[run]") {
  const Sandbox box;
  check_refusal("wirelap run latency --fail-if-slow", "is for `wirelap run links`", box);
  check_refusal("wirelap run links --bad-hosts absent/list", "cannot write 'absent/list'", box);
  check_refusal("wirelap run links --bad-hosts r.json -o r.json", "both name", box);
  check_refusal("wirelap run links --slower-than 0.75", "not a factor", box);
  box.write("list", "stale\n");
  CHECK(box.run("wirelap run links --backend ofi:absent --bad-hosts list").code != 0);
  CHECK(!std::filesystem::exists(box.path() / "list"));
  box.write("list", "stale\n");
  const Outcome outcome =
      box.run("wirelap run links --backend mpi --bad-hosts list --fail-if-slow --sizes 1K" + brief);
  CHECK(outcome.code == 0);
  CHECK_THAT(outcome.err, says("no host was screened"));
  CHECK(box.output_of("cat list").empty());
}

}  // namespace wirelap::test
