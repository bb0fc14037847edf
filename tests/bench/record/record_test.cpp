#include <regex>

#include "support/process.hpp"

namespace wirelap::test {
namespace {

const std::string program = "$BUILD/tests/recorded-program ";

std::string recording(int ranks, const std::string& command, const std::string& options = "") {
  return "$MPIRUN -n " + std::to_string(ranks) + " wirelap record -o trace " + options + " -- " +
         command;
}

/// A command that runs `lines` as a script, up to the first that fails.
std::string script(const Sandbox& box, const std::string& lines) {
  box.write("script.sh", lines);
  return "env MPIRUN=\"$MPIRUN\" BUILD=$BUILD bash -e script.sh";
}

json profile_of(const Sandbox& box, const std::string& trace = "trace") {
  box.output_of("wirelap report " + trace + " -o profile.json");
  return box.read_json("profile.json");
}

/// The `key` of the entry of a profile's list that has all the values of `wanted`, or -1.
long long entry_of(const json& list, const json& wanted, const char* key = "count") {
  for (const json& entry : list) {
    if (std::ranges::all_of(wanted.items(),
                            [&](auto& own) { return entry[own.key()] == own.value(); }))
      return entry[key];
  }
  return -1;
}

/// Replays the trace once, and checks that each of `count` rows has the right data.
json replayed(const Sandbox& box, const std::string& options, std::size_t count,
              const std::string& trace = "trace") {
  box.output_of("wirelap run replay --trace " + trace + " --samples 1 -o replay.json " + options);
  json rows = box.read_json("replay.json")["results"];
  CHECK(rows.size() == count);
  for (const json& row : rows) CHECK(row["verified"] == true);
  return rows;
}

}  // namespace

TEST_CASE("a recorded program gives the same results, and its trace replays on every back end",
          "[record]") {
  const int ranks = GENERATE(2, 3);
  const Sandbox box;
  const Outcome plain =
      box.run("$MPIRUN -n " + std::to_string(ranks) + " " + program + "everything");
  const Outcome recorded = box.run(recording(ranks, program + "everything"));
  CHECK_THAT(plain.out, says("checksum"));
  CHECK(std::tie(recorded.code, recorded.out, recorded.err) ==
        std::tie(plain.code, plain.out, plain.err));
  // OTF2's own tool finds no fault.
  CHECK(box.run("otf2-print -Werror --silent trace/traces.otf2").err == "");
  CHECK(box.run("otf2-print -Werror trace/traces.otf2").code == 0);
  const json profile = profile_of(box);
  CHECK(profile["not_recorded"] == json{{"MPI_Bcast", ranks}, {"MPI_Intercomm_create", ranks}});
  CHECK(entry_of(profile["calls"], {{"call", "MPI_Neighbor_alltoall"}}, "bytes") ==
        ranks * 2 * 160);
  CHECK(entry_of(profile["calls"], {{"call", "MPI_Startall"}}, "bytes") == ranks * 3 * 200);
  replayed(
      box,
      "--backend mpi,ofi:shm,ofi:tcp,ucx --calls recorded,overlapped -n " + std::to_string(ranks),
      8);
}

TEST_CASE("a collective's blocks are recorded, also in place and where they vary", "[record]") {
  const Sandbox box;
  box.output_of(recording(3, program + "collectives"));
  const json sizes = profile_of(box)["sizes"];
  for (const auto& [op, calls] : std::map<std::string, int>{{"bcast", 2},
                                                            {"reduce", 2},
                                                            {"allreduce", 4},
                                                            {"scan", 4},
                                                            {"gather", 2},
                                                            {"scatter", 2},
                                                            {"allgather", 2},
                                                            {"alltoall", 2 * 2},
                                                            {"reduce-scatter", 2}}) {
    CAPTURE(op);
    CHECK(entry_of(sizes, {{"op", op}, {"up_to", 512}}, "bytes") == 3 * calls * 400);
  }
  CHECK(entry_of(sizes, {{"op", "allgatherv"}}, "bytes") == 3 * 2 * 44);
  CHECK(entry_of(sizes, {{"op", "alltoallv"}}, "bytes") == 4 * 2 * 3 * 44);
}

// That monitoring leaves out persistent sends.
TEST_CASE("the bytes between ranks are those that Open MPI's monitoring counts",
          "[record-open-mpi-4]") {
  const Sandbox box;
  box.write("in.melt",
            "lattice fcc 0.8\nregion box block 0 6 0 6 0 6\ncreate_box 1 box\ncreate_atoms 1 "
            "box\nmass 1 1.0\n"
            "velocity all create 3.0 1\npair_style lj/cut 2.5\npair_coeff 1 1 1.0 1.0\nfix 1 all "
            "nve\nrun 40\n");
  const std::string command =
      GENERATE(as<std::string>(), program + "messages", "lmp -in in.melt -log none");
  box.output_of(
      "OMPI_MCA_pml_monitoring_enable=2 OMPI_MCA_pml_monitoring_enable_output=3 "
      "OMPI_MCA_pml_monitoring_filename=seen " +
      recording(3, command));
  const std::string seen = box.output_of("cat seen.*.prof");
  const std::regex sent_by_program(R"(E\t(\d+)\t(\d+)\t(\d+) bytes\t(\d+) msgs)");
  json pairs = json::array();
  for (std::sregex_iterator line(seen.begin(), seen.end(), sent_by_program), end; line != end;
       ++line) {
    pairs.push_back({{"from", std::stoi(line->str(1))},
                     {"to", std::stoi(line->str(2))},
                     {"count", std::stoi(line->str(4))},
                     {"bytes", std::stol(line->str(3))}});
  }
  CHECK(pairs.size() == 6);
  CHECK(profile_of(box)["pairs"] == pairs);
  replayed(box, "-n 3 --calls recorded,overlapped", 4);
}

TEST_CASE("Fortran's three bindings are recorded, each call once", "[record-open-mpi-4]") {
  const Sandbox box;
  box.output_of(
      "mpifort -O1 -o heat $SOURCE/bench/figures/application/heat.F90 -fallow-argument-mismatch " +
      GENERATE(as<std::string>(), "", "-DF08", "-DMPIF"));
  CHECK(box.output_of(recording(2, "./heat 3") + " | grep change") ==
        box.output_of("$MPIRUN -n 2 ./heat 3 | grep change"));
  const json profile = profile_of(box);
  CHECK(profile["calls"].size() == 5);
  for (const json& call : profile["calls"]) CHECK(call["count"] == 6);
  CHECK(entry_of(profile["pairs"], {{"from", 0}}, "bytes") == 3 * 2 * 96 * 96 * 8);
  CHECK(entry_of(profile["sizes"], {{"op", "allreduce"}}, "bytes") == 6 * 8);
}

TEST_CASE("EZTrace's trace is replayed if it is whole, and refused if it is not",
          "[record-open-mpi-4]") {
  const Sandbox box;
  box.output_of(
      script(box, "$MPIRUN -n 2 eztrace -t openmpi " + program + "buffered 100; mv *_trace whole"));
  CHECK(entry_of(profile_of(box, "whole")["pairs"], {{"from", 1}}, "bytes") == 20 * 100 + 100 * 4);
  replayed(box, "--backend mpi", 1, "whole/eztrace_log.otf2");
  // It notes no completion of a receive that MPI_Wait ends.
  box.output_of("$MPIRUN -n 2 eztrace -t openmpi $BUILD/bin/many-calls 8");
  CHECK_THAT(box.run("wirelap run replay --trace many-calls_trace").err,
             says("the trace 'many-calls_trace' is "));
}

TEST_CASE("a program that relied on eager sends is replayed where they are not",
          "[record-open-mpi-4]") {
  const Sandbox box;
  box.output_of("OMPI_MCA_btl_vader_eager_limit=32768 " + recording(2, program + "buffered 30000"));
  const json rows = replayed(box, "--backend mpi,ofi:shm,ofi:net,ucx", 4);
  CHECK(rows[0]["resolved"]["receives_ahead"] == 1);
  CHECK_THAT(rows[0]["warnings"].dump(), says("relies on sends being buffered"));
}

TEST_CASE("what cannot be recorded is counted and named", "[record]") {
  const Sandbox box;
  box.output_of(recording(2, program + "unrecorded"));
  CHECK(profile_of(box)["not_recorded"] == json{{"MPI_File_close", 2},
                                                {"MPI_File_open", 2},
                                                {"MPI_File_write_at_all", 2},
                                                {"MPI_Put", 6},
                                                {"MPI_Send", 2},
                                                {"MPI_Win_allocate", 2},
                                                {"MPI_Win_fence", 4},
                                                {"MPI_Win_free", 2}});
  CHECK(profile_of(box)["calls"].size() == 8);  // None of the library's own calls is there.
  const json row = replayed(box, "--backend mpi", 1)[0];
  CHECK(row["metrics"]["uncovered"]["value"] > 0);
  CHECK_THAT(row["warnings"].dump(), says("MPI_Put 6 times"));

  box.output_of(script(box, "rm -r trace; " + recording(2, program + "threads")));
  CHECK(profile_of(box)["on_other_threads"] ==
        json{{"MPI_Comm_dup", 2}, {"MPI_Comm_free", 2}, {"MPI_Sendrecv_replace", 100}});
  CHECK(profile_of(box)["not_recorded"] == json{{"MPI_Barrier", 2}});
  CHECK(entry_of(profile_of(box)["calls"], {{"call", "MPI_Sendrecv_replace"}}) == 140);
  CHECK_THAT(replayed(box, "--backend mpi", 1)[0]["warnings"].dump(),
             says("other threads: MPI_Comm_dup 2 times") && says("MPI_Sendrecv_replace 100 times"));
}

TEST_CASE("a program keeps its exit code and its input, and a killed one leaves a clear message",
          "[record]") {
  const Sandbox box;
  CHECK(box.run(recording(2, program + "exit 7")).code == 7);
  CHECK(profile_of(box)["ranks"].size() == 2);
  const Outcome again = box.run(recording(2, program + "exit 0"));
  CHECK(again.code == 2);
  CHECK_THAT(again.err, says("holds a trace already"));

  box.write("my job.sh", "read word; echo \"$word $1\"; " + program + "exit 0 | wc -l");
  CHECK(box.output_of(
            script(box, "rm -r trace; echo in | " + recording(1, "sh 'my job.sh' '--help; *'"))) ==
        "in --help; *\n1\n");
  CHECK(profile_of(box)["program"] == "recorded-program");

  CHECK(box.run(script(box, "rm -r trace; " + recording(2, program + "killed"))).code != 0);
  check_refusal("wirelap report trace", "was never finished: its program was killed", box);
  check_refusal("wirelap run replay --trace trace", "was never finished", box);
}

TEST_CASE("a program that cannot be recorded is told apart", "[record]") {
  const Sandbox box;
  box.output_of("echo 'int main() { return 0; }' | c++ -x c++ -static -o fixed -");
  check_refusal("wirelap record -o trace -- ./fixed", "linked statically", box);
  check_refusal("wirelap record -o trace -- ./absent", "there is no program './absent'", box);
  check_refusal("wirelap record -o trace true", "name the program after --", box);
  check_refusal("wirelap record -- true", "with -o", box);
  check_refusal("wirelap record -o trace -- mpirun true", "the launcher comes first", box);
  check_refusal("wirelap record -o fixed/trace -- true", "cannot write to", box);
  check_refusal("wirelap record -o trace --max-size 1K -- true", "at least 2M", box);
  const Outcome idle = box.run("wirelap record -o trace -- bash -c 'exit 0'");
  CHECK(idle.code == 0);
  CHECK_THAT(idle.err, says("never called MPI_Init"));
  check_refusal("wirelap report trace", "is empty", box);
  check_refusal("wirelap run replay", "needs --trace", box);
  check_refusal("wirelap run replay --trace absent", "does not exist", box);
}

TEST_CASE("calls from the program's callbacks are recorded, up to within MPI_Finalize",
          "[record]") {
  const Sandbox box;
  const Outcome outcome = box.run(recording(2, program + "callbacks"));
  CHECK(std::tie(outcome.code, outcome.err) == std::tuple(0, ""));
  CHECK(entry_of(profile_of(box)["pairs"], {{"from", 0}, {"to", 1}}) == 2);
  replayed(box, "--backend mpi", 1);
  const Outcome from_handler =
      box.run(script(box, "rm -r trace; " + recording(2, program + "handler")));
  CHECK(std::tie(from_handler.code, from_handler.err) == std::tuple(0, ""));
  CHECK(profile_of(box)["ranks"].size() == 2);
}

TEST_CASE("a program keeps the copies of libraries that it reaches through its own", "[record]") {
  const Sandbox box;
  box.write(
      "inner.cpp",
      "#include <iostream>\n#include <fstream>\n"
      "extern \"C\" void show() { std::cout << std::ifstream(\"/proc/self/maps\").rdbuf(); }");
  const std::string maps = box.output_of(script(box, R"sh(
    mkdir own; cp "$(c++ -print-file-name=libstdc++.so.6)" own
    c++ -shared -fPIC inner.cpp -o own/libinner.so -Wl,-rpath,"$PWD/own"
    echo 'void show(void); int main(void) { show(); }' | cc -x c - -o outer -Lown -linner -Wl,-rpath,"$PWD/own"
    wirelap record -o trace -- ./outer)sh"));
  CHECK_THAT(maps, says("libwirelap-record.so") && says("/own/libstdc++.so.6"));
}

TEST_CASE("a rank that is not recorded holds up no other", "[record]") {
  const Sandbox box;
  const Outcome outcome =
      box.run(recording(1, program + "steps 1") + " : -n 1 " + program + "steps 1");
  CHECK(outcome.code == 0);
  CHECK_THAT(outcome.err,
             says("rank 1 has written nothing there; start every rank under `wirelap record`"));
}

TEST_CASE("at its limit the recorder stops, and what came before can be replayed", "[record]") {
  const Sandbox box;
  const std::string plain = box.output_of("$MPIRUN -n 2 " + program + "many 200000");
  const Outcome outcome =
      box.run(GENERATE(as<std::string>(), recording(2, program + "many 200000", "--max-size 3M"),
                       recording(2, "prlimit --fsize=5000000 " + program + "many 200000")));
  CHECK(outcome.code == 0);
  CHECK(outcome.out == plain);
  CHECK_THAT(outcome.err, says("rank 0 stops recording, since its file reached the limit of"));
  CHECK(std::filesystem::file_size(box.path() / "trace/traces/0.evt") < 4 << 20);
  CHECK_THAT(box.output_of("wirelap report trace"), says("The trace is cut on 2 ranks"));
  const Outcome whole = box.run("wirelap run replay --trace trace");
  CHECK(whole.code == 2);
  CHECK_THAT(whole.err, says("is cut: rank 0 ends after") && says("--span"));
  replayed(box, "--span 1ms:3ms", 2);
}

TEST_CASE("on a full disk the recorder stops, and the program goes on", "[full-disk]") {
  const Sandbox box;
  box.write("full.sh", "mkdir disk && mount -t tmpfs -o size=$1 none disk && cd disk || exit\n" +
                           recording(2, program + "many $2") +
                           " || exit\nhead -c $3 /dev/zero >output && wirelap report trace 2>&1");
  const auto run = [&](const char* arguments) {
    return box.run(
        script(box, std::string("rm -rf disk; unshare --mount bash full.sh ") + arguments));
  };
  const Outcome nearly = run("56m 1000000 30M");
  CHECK_THAT(nearly.err, says("since the disk was nearly full"));
  CHECK_THAT(nearly.out, says("checksum") && says("The trace is cut"));
  // Here not even what it has in memory fits, as under a quota.
  const Outcome full = run("16k 1 0");
  CHECK_THAT(full.out, says("checksum") && says("was never finished"));
  CHECK_THAT(full.err, says("wirelap: warning: ") && !says("OTF2]"));
}

TEST_CASE("no rank reads another's events, and a long wait is no hang", "[record]") {
  const Sandbox box;
  box.output_of(script(box, recording(2, program + "wait 4000") +
                                "; cp -r trace a; cp -r trace b; rm a/traces/1.* b/traces/0.*"));
  const std::string rank =
      " -n 1 wirelap run replay --backend mpi --samples 1 --timeout 500ms --trace ";
  CHECK_THAT(box.output_of("$MPIRUN" + rank + "a :" + rank + "b"), says("1 ok"));
  CHECK_THAT(box.run("wirelap run replay --trace a").err, says("it lacks the file of rank 1"));
}

TEST_CASE("a profile tells where the time went, and its commands run", "[record]") {
  const Sandbox box;
  box.output_of(script(box, "cp " + program + "'<b>&'; " + recording(2, "'./<b>&' steps 30") +
                                "; mv trace 'my trace'"));
  const std::string text = box.output_of("wirelap report 'my trace'");
  CHECK_THAT(text, says("Profile of <b>&: 2 ranks") && says("Imbalance: rank 0 works for") &&
                       says("send over 32K, up to 64K") && says("--op send --sizes 50000"));
  box.output_of("wirelap report 'my trace/traces.otf2' -o p.html");
  CHECK_THAT(box.read("p.html"),
             says("&#60;b&#62;&#38;") && !says("<b>&") && says("class=\"heat\""));
  const std::string lines = std::regex_replace(text.substr(text.find("  mpirun")),
                                               std::regex("mpirun(.*)"), "$$MPIRUN$1 --samples 1");
  CHECK(occurrences(box.output_of(script(box, lines)), " 0 failed") >= 2);
  check_refusal("wirelap report 'my trace' -o p.csv", ".html", box);
  check_refusal("wirelap compare 'my trace' 'my trace'", "is a trace; `wirelap run replay`", box);
}

TEST_CASE("a clause on a replay is not met by a what-if, or by another trace", "[record]") {
  const Sandbox box;
  box.output_of(script(box, recording(2, program + "steps 5") + "; mv trace other; " +
                                recording(2, program + "steps 5")));
  const std::string id = profile_of(box)["trace_id"];
  box.write("c.toml", "[[limit]]\ntest = 'replay'\ntrace-id = '" + id +
                          "'\nmetric = 'time'\nmax = '90 s'\nverified = true\n");
  const auto verdict = [&](const std::string& options) {
    return box
        .run(script(box, "wirelap run replay --backend mpi --samples 1 --quiet -o r.json " +
                             options + "; wirelap check r.json --limits c.toml"))
        .code;
  };
  CHECK(verdict("--trace trace --calls recorded,overlapped") == 0);
  for (const char* options :
       {"other", "trace --speedup 10", "trace --span 0s:1ms", "trace --calls overlapped"})
    CHECK(verdict(std::string("--trace ") + options) == 1);
  box.output_of(script(box, "rm -r trace; " + recording(2, program + "threads")));
  box.write("c.toml", "[[limit]]\ntest = 'replay'\nmetric = 'time'\nmax = '90 s'\n");
  CHECK(verdict("--trace other") == 0);
  CHECK(verdict("--trace trace") == 1);
  check_refusal("wirelap run replay --trace other --trace-id " + id, "--trace-id asks for " + id,
                box);
}

TEST_CASE("a campaign replays a trace, and times the real program beside it", "[record]") {
  const Sandbox box;
  box.output_of(recording(2, program + "steps 5"));
  box.write("c.toml", R"(launches = 2
[[variant]]
name = "usual"
[[variant]]
name = "broken"
env = { CODE = "3" }
[[job]]
name = "predicted"
run = "replay --trace trace --backend mpi --samples 1"
[[job]]
name = "real"
launcher = ")" WIRELAP_MPIRUN R"( -n 2"
command = "sh -c 'sleep 0.3; exec )" WIRELAP_BUILD R"(/tests/recorded-program exit $CODE'"
[[limit]]
test = "command"
metric = "time"
min = "0.3 s"
[[limit]]
test = "replay"
metric = "time"
max = "90 s"
)");
  CHECK_THAT(box.output_of("wirelap campaign c.toml --output-dir out --dry-run"),
             says("of your program"));
  const Outcome outcome = box.run("wirelap campaign c.toml --output-dir out");
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.err, says("launch 2 of broken/real FAILED: exit code 3"));
  CHECK(!std::filesystem::exists(box.path() / "out/broken/real/1.json"));
  CHECK(box.read_json("out/usual/real/2.json")["results"][0]["test"] == "command");
  CHECK_THAT(box.read("out/usual/real/1.log"), says("checksum"));
  CHECK(box.run("wirelap check out --limits c.toml -o verdicts.json").code == 1);
  const json subjects = box.read_json("verdicts.json")["subjects"];
  CHECK(subjects[0]["pass"] == true);
  CHECK(subjects[1]["pass"] == false);
  box.write("checked.toml", "[[limit]]\ntest = 'command'\nmetric = 'time'\nmax = '90 s'\n");
  CHECK(box.run("wirelap check out/usual/real --limits checked.toml").code == 0);
  box.write("checked.toml", box.read("checked.toml") + "verified = true\n");
  CHECK(box.run("wirelap check out/usual/real --limits checked.toml").code == 1);
}

}  // namespace wirelap::test
