#include <cmath>
#include <csignal>
#include <sstream>

#include "support/process.hpp"

namespace wirelap::test {
namespace {

namespace fs = std::filesystem;

const std::string quick_run = "latency --op send --backend mpi --mode blocking --sizes 8" + brief;

/// A campaign whose jobs start through a script. It notes its arguments in `order`, does what its
/// first one says, and otherwise leaves the results of one real run.
class Rehearsal {
 public:
  Rehearsal() {
    static const std::string results = [] {
      const Sandbox other;
      other.output_of("wirelap run -o r.json " + quick_run);
      return other.read("r.json");
    }();
    box.write("seed.json", results);
    box.write("stand-in.sh", R"script(
      draft=${@: -1}
      echo "$1 ${SIDE-} ${draft##*/}" >>order
      [[ -e trouble ]] && case $1 in
        fails) echo "no such partition" >&2; exit 7 ;;
        silent) exit 0 ;;
        ends-late) cp seed.json "$draft"; trap 'exit 1' TERM; touch done; sleep 600 & wait ;;
        hangs) (trap '' TERM; setsid sleep 600 & echo $! >>pids); echo $$ >>pids; exec sleep 600 ;;
        corrupts)
          sed 's/"ok","verified":true/"failed","reason":"wrong byte","verified":false/' seed.json >"$draft"
          exit 1 ;;
      esac
      cp seed.json "$draft")script");
    box.write("trouble", "");
  }

  static std::string job(const std::string& name) {
    return "[[job]]\nname = '" + name + "'\nlauncher = 'bash stand-in.sh " + name + "'\nrun = '" +
           quick_run + "'\n";
  }
  [[nodiscard]] bool has(const std::string& file) const { return fs::exists(box.path() / file); }
  [[nodiscard]] Outcome run() const { return box.run(command); }
  void end_trouble() const { fs::remove(box.path() / "trouble"); }

  [[nodiscard]] bool any_process_left() const {
    std::istringstream pids(box.read("pids"));
    for (pid_t pid = 0; pids >> pid;) {
      if (::kill(pid, 0) == 0) return true;
    }
    return false;
  }

  static constexpr const char* command = "wirelap campaign c.toml --output-dir out";
  Sandbox box;
};

const std::string two_sides =
    "[[variant]]\nname = 'a'\nenv = { SIDE = 'a' }\n[[variant]]\nname = 'b'\nenv = { SIDE = 'b' "
    "}\n";

}  // namespace

TEST_CASE("a campaign runs with and without a launcher, and is checked and compared",
          "[campaign]") {
  const Sandbox box;
  box.write("c.toml", R"(name = "Two limits"
    launches = 2
    [variables]
    label = "plain"
    [[variant]]
    name = "usual"
    [[variant]]
    name = "eager"
    env = { OMPI_MCA_btl_vader_eager_limit = 32768, WIRELAP_TOKEN = "hush" }
    [[job]]
    name = "alone"
    run = "--label {label} )" +
                          quick_run + R"("
    [[job]]
    name = "launched"
    launcher = ")" WIRELAP_MPIRUN R"( -n 2"
    osu = "latency -m 8:8 -i 10 -c"
    [[limit]]
    name = "1 Lax"
    job = "launched"
    verified = true
    metric = "rank_mean_time"
    max = "1 s"
    [[limit]]
    name = "2 Between hosts"
    across_hosts = true
    metric = "time"
    max = "1 s")");
  const std::string command =
      "UCX_IB_PKEY=2 wirelap campaign c.toml --output-dir out --set 'label=a b; touch x'";
  CHECK_THAT(box.output_of(command + " --dry-run"),
             says("run --label 'a b; touch x' latency") && says("-o out/eager/launched/N.json") &&
                 says("8 launches, and 2 clauses") && says("Expected time: about"));
  REQUIRE(!fs::exists(box.path() / "out"));

  const Outcome outcome = box.run(command);
  CAPTURE(outcome.err);
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.out, says("MISS: 1 of 2 clauses missed") && says("paired by round"));
  CHECK_THAT(box.read("out/report.html"), says("1 Lax") && says("eager against the base usual"));
  const json context = box.read_json("out/eager/alone/2.json")["context"];
  CHECK(context["label"] == "a b; touch x");
  CHECK(context["environment"]["OMPI_MCA_btl_vader_eager_limit"] == "32768");
  CHECK(box.run("grep -r hush out").code == 1);

  CHECK(box.run("wirelap check out --limits c.toml -o s.csv -o s.xml -o s.json").code == 1);
  CHECK_THAT(box.read("s.csv"),
             says("\n1 Lax,<= 1 s,") && says("\n2 Between hosts,<= 1 s,,,,,s,MISS"));
  CHECK_THAT(box.read("s.xml"), says(R"(tests="2" failures="1")"));
  CHECK(box.read_json("s.json")["limits"][0]["rows"].size() == 2);
  CHECK_THAT(box.output_of("wirelap report out"),
             says("mpi [eager/launched]") && says("4 rows: 4 ok"));
  CHECK(box.run("wirelap compare out/usual out/eager -o c.json").code <= 1);
  const json comparison = box.read_json("c.json");
  CHECK(comparison["paired"] == true);
  CHECK(comparison["comparisons"].size() == 2);
  CHECK_THAT(comparison["commands"][0].get<std::string>(),
             says("UCX_IB_PKEY=2 ") &&
                 says(" wirelap campaign c.toml --set 'label=a b; touch x' --output-dir again"));
}

TEST_CASE("variants take turns to go first, and a slower one fails where that is asked",
          "[campaign]") {
  const Rehearsal stage;
  const Sandbox& box = stage.box;
  box.write("c.toml", "launches = 3\n" + two_sides + Rehearsal::job("fine"));
  REQUIRE(stage.run().code == 0);
  CHECK(box.read("order") ==
        "fine a .1.json\nfine b .1.json\nfine b .2.json\nfine a .2.json\nfine a .3.json\nfine b "
        ".3.json\n");
  // On paper, each round takes ten times as long as the last, and b 20% longer than a.
  for (const auto& [side, factor] : {std::pair{"a", 1.0}, {"b", 1.2}}) {
    for (int round = 1; round <= 3; ++round) {
      const std::string file =
          std::string("out/") + side + "/fine/" + std::to_string(round) + ".json";
      json results = box.read_json(file);
      results["results"][0]["metrics"]["time"]["value"] = factor * std::pow(10, round - 7);
      box.write(file, results.dump());
    }
  }
  CHECK_THAT(box.output_of(Rehearsal::command), says("b against the base a: 1 slower"));
  CHECK(box.run(Rehearsal::command + std::string(" --fail-if-slower")).code == 1);
  CHECK(box.run(Rehearsal::command + std::string(" --fail-if-slower --threshold 30%")).code == 0);
  CHECK(occurrences(box.read("order"), "\n") == 6);

  // A variant that is added later has not taken turns with the base.
  box.write("c.toml", box.read("c.toml") + "[[variant]]\nname = 'late'\n");
  box.output_of(Rehearsal::command);
  CHECK_THAT(box.run("wirelap compare out/a out/late").out, says("not paired"));
  CHECK_THAT(box.run("wirelap compare out/a out/b").out,
             says("paired by round") && says("compare again/a/fine again/b/fine"));
}

TEST_CASE("a job that fails or hangs is recorded, the others go on, and it can be resumed",
          "[campaign]") {
  const Rehearsal stage;
  const Sandbox& box = stage.box;
  box.write("c.toml", "launches = 1\n" + Rehearsal::job("fails") + Rehearsal::job("hangs") +
                          "timeout = '500ms'\n" + Rehearsal::job("silent") +
                          Rehearsal::job("fine") +
                          "[[limit]]\njob = 'fine'\nmetric = 'time'\nmax = '1 s'\n");
  const Outcome outcome = stage.run();
  CHECK(outcome.code == 1);
  CHECK(!stage.any_process_left());
  CHECK(stage.has("out/default/fine/1.json"));
  CHECK_THAT(box.read("out/default/fails/1.log"), says("no such partition"));
  for (const std::string& text : {outcome.err, box.read("out/report.html")})
    CHECK_THAT(text, says("exit code 7: no such partition") && says("it hung") &&
                         says("it left no results"));
  const Outcome checked = box.run("wirelap check out --limits c.toml");
  CHECK(checked.code == 1);
  CHECK_THAT(checked.out,
             says("hangs: 0 of 1 launch finished") && says("MISS: the results are incomplete"));

  stage.end_trouble();
  box.output_of("sed -i s/500ms/60s/ c.toml");
  CHECK_THAT(box.output_of(Rehearsal::command),
             says("PASS: 1 of 1") && says("failed, and was repeated"));
  CHECK(occurrences(box.read("order"), "fine") == 1);
}

TEST_CASE("a launch hands its error over, and its log is quoted only if it cannot", "[campaign]") {
  const Sandbox box;
  box.write("muted.sh", R"(echo "wirelap: a line of the site's"; exec "$@" >/dev/null 2>&1)");
  box.write("deaf.sh",
            R"(echo "wirelap: warning: no cause"; exec env -u OMPI_WIRELAP_ERROR_FILE "$@")");
  box.write("sulky.sh", R"("$@"; exit 5)");
  const FreePort port;
  const auto job = [](const std::string& name, const std::string& script, const std::string& run) {
    return "[[job]]\nname = '" + name + "'\nlauncher = 'bash " + script + "'\nrun = '" + run +
           "'\n";
  };
  box.write("c.toml", "launches = 1\n" + job("refused", "muted.sh", "--size 8") +
                          job("alone", "muted.sh",
                              "--backend ofi --timeout 200ms --listen " + port.address()) +
                          job("quoted", "deaf.sh", "--size 8") +
                          job("silent", "sulky.sh", "latency --op send --sizes 8 --samples 1"));
  box.write("out/default/refused/.1.error", "left by a campaign that was killed\n");
  CHECK(box.run(Rehearsal::command).code == 1);
  CHECK_THAT(box.read("out/default/refused/1.failed"), says("code 2: unknown option '--size'"));
  // The watchdog ends this one.
  CHECK_THAT(box.read("out/default/alone/1.failed"), says("code 3: ") && says("only 1 of 2 ranks"));
  CHECK(box.read("out/default/quoted/1.failed") == box.read("out/default/refused/1.failed"));
  CHECK(box.read("out/default/silent/1.failed") == "exit code 5\n");
  CHECK(box.output_of("find out/default -name '.*'").empty());
}

TEST_CASE("wrong data is never launched again, and a job that keeps failing is left out",
          "[campaign]") {
  const Rehearsal stage;
  stage.box.write("c.toml",
                  "launches = 4\n" + Rehearsal::job("corrupts") + Rehearsal::job("fails"));
  CHECK(stage.run().code == 1);
  CHECK(occurrences(stage.box.read("order"), "fails") == 3);
  stage.end_trouble();
  CHECK(stage.run().code == 1);
  CHECK(occurrences(stage.box.read("order"), "corrupts") == 4);
  CHECK(stage.has("out/default/fails/4.json"));
  CHECK_THAT(stage.box.read("out/report.html"), says("wrong byte"));
}

TEST_CASE("a signal at a launch's end is no failure, and a kill hides no wrong data",
          "[campaign]") {
  const Rehearsal stage;
  const Sandbox& box = stage.box;
  box.write("c.toml", "launches = 1\n" + Rehearsal::job("ends-late"));
  Sandbox::Running process = box.start(Rehearsal::command);
  REQUIRE(eventually([&] { return stage.has("done"); }));
  process.signal(SIGINT);
  CHECK(process.wait().code == 130);
  CHECK(box.run("bash stand-in.sh corrupts wrong.json").code == 1);
  stage.end_trouble();
  CHECK(stage.run().code == 0);

  box.write("c.toml", "launches = 2\n" + Rehearsal::job("ends-late"));
  box.write("out/default/ends-late/.2.json", box.read("wrong.json"));
  CHECK(stage.run().code == 1);
  CHECK_THAT(box.read("out/default/ends-late/2.json"), says("wrong byte"));
}

TEST_CASE("a run shows that it is alive during one long case", "[campaign]") {
  const Sandbox box;
  Sandbox::Running run = box.start("wirelap osu latency -m 8:8 -i 1000000000 -o r.json");
  const fs::path file = box.path() / "r.json";
  REQUIRE(eventually([&] { return fs::exists(file); }));
  const auto first = fs::last_write_time(file);
  CHECK(eventually([&] { return fs::last_write_time(file) != first; }));
  CHECK(box.read_json("r.json")["results"].empty());
  run.signal(SIGINT);
  CHECK(run.wait().code == 130);
}

TEST_CASE("a dry run counts fixed iterations, and warns of what cannot be meant", "[campaign]") {
  const Sandbox box;
  box.write("c.toml", R"([variables]
    launches = 3
    [[job]]
    name = "long"
    osu = "latency -m 8:8 -i 600000000"
    [[limit]]
    test = "latncy"
    metric = "time"
    max = "1 s"
    [[limit]]
    verified = true
    metric = "time"
    max = "1 s")");
  const Outcome outcome = box.run("wirelap campaign c.toml --dry-run");
  CHECK_THAT(outcome.out, says("10 launches of about 10 min"));
  CHECK_THAT(outcome.err, says("'launches' stands under [variables]") &&
                              says("line 6: 'time of latncy' will be missed") &&
                              says("osu needs -c"));
}

TEST_CASE("a signal leaves no rank behind, and the same command resumes", "[campaign]") {
  const int signal = GENERATE(SIGINT, SIGKILL);
  const Sandbox box;
  // The second job's samples take minutes, until `wait` is gone.
  box.write("slowed.sh",
            R"([[ -e wait ]] && set -- "$@" --samples 1000000 --iterations 1000; exec "$@")");
  box.write("wait", "");
  box.write("c.toml", "launches = 1\n[[job]]\nname = 'first'\nrun = '" + quick_run +
                          "'\n[[job]]\nname = 'second'\nlauncher = 'bash slowed.sh " WIRELAP_MPIRUN
                          " -n 2'\nrun = '" +
                          quick_run + "'\n");
  Sandbox::Running process = box.start(Rehearsal::command);
  REQUIRE(eventually([&] { return !box.read("out/default/second/.1.json").empty(); }));
  const std::string first = box.read("out/default/first/1.json");
  const std::vector<pid_t> ranks = process.ranks();
  REQUIRE(ranks.size() == 2);
  process.signal(signal);
  const Outcome stopped = process.wait();
  const auto all_gone = [&] { return ::kill(ranks[0], 0) != 0 && ::kill(ranks[1], 0) != 0; };
  if (signal == SIGINT) {
    CHECK(stopped.code == 130);
    CHECK_THAT(stopped.err, says("the same command resumes") && !says("FAILED"));
    CHECK(all_gone());
  }
  CHECK(eventually(all_gone));
  fs::remove(box.path() / "wait");
  box.output_of(Rehearsal::command);
  CHECK(box.read("out/default/first/1.json") == first);
  CHECK(box.read_json("out/default/second/1.json")["complete"] == true);
}

TEST_CASE("a folder with other launches is refused, and more launches or jobs are not",
          "[campaign]") {
  const Rehearsal stage;
  const Sandbox& box = stage.box;
  const std::string job = Rehearsal::job("fine");
  box.write("c.toml", "launches = 1\n" + job);
  REQUIRE(stage.run().code == 0);
  box.output_of("cp -r out before");
  for (const auto& [file, why] :
       {std::pair{"name = 'other'\n" + job, "is of 'c'"},
        {job + "env = { A = 1 }", "where this one runs `env A=1"},
        {Rehearsal::job("other"), "a job or variant that this one lacks"}}) {
    box.write("c.toml", file);
    check_refusal(Rehearsal::command, why, box);
  }
  box.output_of("diff -r out before");
  box.write("c.toml", "launches = 2\n" + job + Rehearsal::job("more") + "env = { A = 1 }");
  stage.end_trouble();
  CHECK_THAT(box.output_of(Rehearsal::command + std::string(" --dry-run")),
             says("3 launches beside the 1"));
  CHECK(stage.run().code == 0);
  CHECK(box.read("out/default/fine/1.json") == box.read("before/default/fine/1.json"));

  for (const char* file :
       {"plain/launch-0001.json", "nested/default/fine/1.json", "page/report.html"}) {
    box.write(file, box.read("seed.json"));
    check_refusal("wirelap campaign c.toml --output-dir " + fs::path(file).begin()->string(),
                  "name another folder", box);
  }
}

TEST_CASE("another set-up is refused, and another shell or allocation is not", "[campaign]") {
  const Rehearsal stage;
  const Sandbox& box = stage.box;
  const std::string rest =
      "[variables]\nkey = 'hush'\n[[variant]]\nname = 'own'\n"
      "[[variant]]\nname = 'other'\nprogram = './other'\n" +
      Rehearsal::job("fine") + "env = { MY_KEY = '{key}', FI_SET = 1 }\n";
  box.write("c.toml", "launches = 1\n" + rest);
  box.write("other", "one build");
  box.output_of(
      "sh -c 'chmod +x other; cp $(command -v wirelap) moved; cp moved rebuilt; echo >>rebuilt'");
  const std::string words = " campaign c.toml --output-dir out";
  const std::string tuned = "OMPI_MCA_btl=self,tcp UCX_AUTH_KEY=hush ";
  box.output_of(tuned + "SLURM_JOB_ID=1 FI_OPX_UUID=1 FI_SET=2 wirelap" + words);
  box.write("c.toml", "launches = 2\n" + rest);
  box.output_of("cp -r out before");
  for (const auto& [command, why] : std::vector<std::pair<std::string, std::string>>{
           {"UCX_AUTH_KEY=hush wirelap" + words, "OMPI_MCA_btl was 'self,tcp' and is now unset"},
           {tuned + "FI_NEW=1 wirelap" + words, "FI_NEW was unset and is now '1'"},
           {tuned + "UCX_AUTH_KEY=other wirelap" + words, ": UCX_AUTH_KEY has changed;"},
           {tuned + "LD_PRELOAD=libm.so.6 wirelap" + words, "and is now 'libm.so.6'"},
           {tuned + "LD_LIBRARY_PATH=/opt/mpi:$LD_LIBRARY_PATH wirelap" + words, "now '/opt/mpi:"},
           {tuned + "wirelap" + words + " --set key=other", ": MY_KEY has changed;"},
           {tuned + "./rebuilt" + words, "own/fine/1.json is of another set-up: the program has"}})
    check_refusal(command, why, box);
  box.write("other", "another build");
  check_refusal(tuned + "wirelap" + words, "other/fine/1.json is of another set-up: the program",
                box);
  box.write("other", "one build");
  box.output_of("diff -r out before");

  const Outcome resumed =
      box.run(tuned + "SLURM_JOB_ID=2 FI_OPX_UUID=2 HOSTNAME=b ./moved" + words);
  CHECK(resumed.code == 0);
  CHECK_THAT(resumed.err, !says("nothing was launched"));
  CHECK(box.run("grep -r hush out").code == 1);
  const auto context = [&](const char* file) { return box.read_json(file)["context"]; };
  CHECK(context("out/own/fine/2.json")["setup"] == context("out/own/fine/1.json")["setup"]);
  CHECK(context("out/own/fine/2.json")["setup"] != context("out/other/fine/2.json")["setup"]);
  CHECK(context("out/own/fine/2.json")["planned_launches"] == 2);
  CHECK_THAT(box.run(tuned + "wirelap" + words + " --quiet").err,
             says("nothing was launched, since the folder holds 4 launches already, made at " +
                  context("seed.json")["date"].get<std::string>()));
}

TEST_CASE("a launch that was not yet recorded is kept, and only for its own set-up", "[campaign]") {
  const Rehearsal stage;
  const Sandbox& box = stage.box;
  box.write("c.toml", "launches = 1\n" + Rehearsal::job("ends-late"));
  const std::string tuned = std::string("FI_OLD=1 ") + Rehearsal::command;
  Sandbox::Running process = box.start(tuned);
  REQUIRE(eventually([&] { return stage.has("done"); }));
  process.signal(SIGKILL);
  process.wait();
  stage.end_trouble();
  check_refusal(Rehearsal::command, "FI_OLD was '1' and is now unset", box);
  box.output_of(tuned);
  CHECK(occurrences(box.read("order"), "\n") == 1);
}

TEST_CASE("a program that changes while its campaign runs is not launched", "[campaign]") {
  const Rehearsal stage;
  const Sandbox& box = stage.box;
  box.write("stand-in.sh", "echo more >>other\n" + box.read("stand-in.sh"));
  box.write("other", "");
  box.write("c.toml", "[[variant]]\nname = 'a'\nprogram = './other'\n" + Rehearsal::job("fine"));
  const Outcome outcome = stage.run();
  CHECK(outcome.code == 2);
  CHECK_THAT(outcome.err, says("while the campaign ran, the program has changed"));
  CHECK(occurrences(box.read("order"), "\n") == 1);
}

TEST_CASE("launches without a digest are held to the variables that they noted", "[campaign]") {
  const Rehearsal stage;
  const Sandbox& box = stage.box;
  box.write("c.toml", "launches = 1\n" + Rehearsal::job("fine"));
  const std::string tuned = std::string("OMPI_MCA_btl=self,tcp ") + Rehearsal::command;
  box.output_of(tuned);
  json launch = box.read_json("out/default/fine/1.json");
  launch["context"].erase("setup");
  box.write("out/default/fine/1.json", launch.dump());
  fs::remove(box.path() / "out/default/fine/1.setup");
  check_refusal(Rehearsal::command, "OMPI_MCA_btl was 'self,tcp' and is now unset", box);
  check_refusal("FI_NEW=1 " + tuned, "FI_NEW was unset and is now '1'", box);
  box.output_of(tuned);
}

TEST_CASE("a bad campaign is refused with its place before anything starts", "[campaign]") {
  const Sandbox box;
  const std::string job = "[[job]]\nname = 'pair'\nrun = 'latency'\n";
  for (const auto& [file, why] : std::vector<std::pair<std::string, std::string>>{
           {"lanches = 3\n" + job,
            "c.toml, line 1: unknown key 'lanches'; did you mean 'launches'?"},
           {"launches = 10000\n" + job, "line 1: '10000' is not a whole number from 1 to 9999"},
           {job + "luncher = 'srun'", "line 4: unknown key 'luncher'"},
           {job + "launcher = 'srun -N {node}'\n[variables]\nnodes = 2",
            "line 4: unknown variable 'node'; did you mean 'nodes'?"},
           {job + "launcher = 'srun -N {nodes'", "line 4: '{nodes' has a lone brace"},
           {job + "launcher = 'srun -J \"a'", "line 4: the quote \" is never closed"},
           {job + "osu = 'latency'", "line 1: a job needs either run or osu"},
           {job + "[[job]]\nname = 'Pair'", "line 5: there is a job 'Pair' already"},
           {job + "[[job]]\nname = '../up'", "line 5: '../up' is no safe folder name"},
           {job + "[[variant]]\nname = 'report.html'",
            "line 5: 'report.html' is no safe folder name"},
           {job + "[[variant]]\nname = 'a'\nenv = 'A=1'", "line 6: write env as { NAME"},
           {job + "[[limit]]\nmetric = 'time'\nmax = '1 s'\njob = 'par'",
            "line 7: unknown job 'par'; did you mean 'pair'?"},
           {"name = 'empty'", "there is no [[job]]"}}) {
    box.write("c.toml", file);
    check_refusal(Rehearsal::command, why, box);
  }
  box.write("c.toml", "[[job]]\nname = 'pair'\nrun = 'latency --size 8'\n[variables]\nnodes = 2");
  check_refusal("wirelap campaign c.toml --dry-run", "line 3: unknown option '--size'", box);
  check_refusal(Rehearsal::command + std::string(" --set node=3"), "--set: unknown variable 'node'",
                box);
  CHECK(!fs::exists(box.path() / "out"));
}

TEST_CASE("the shipped campaigns can be planned for a cluster that is not here", "[campaign]") {
  const Sandbox box;
  const Outcome outcome = box.run(
      "wirelap campaign $SOURCE/docs/campaigns/acceptance.toml --dry-run --set nodes=64 --set "
      "nics=4 --set devices=4");
  CHECK(outcome.err.empty());
  CHECK_THAT(outcome.out, says("for 256 ranks\n  srun --mpi=pmix -N 64 --ntasks-per-node=4"));
  CHECK_THAT(box.run("wirelap campaign $SOURCE/docs/campaigns/two-mpis.toml --dry-run").err,
             says("there is no program 'build-with-mpich/bin/wirelap'"));
}

}  // namespace wirelap::test
