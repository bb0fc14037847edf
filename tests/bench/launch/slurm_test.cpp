#include <regex>
#include <sstream>

#include "support/process.hpp"

namespace wirelap::test {
namespace {

/// Runs `script` on a cluster of three nodes; see support/slurm.sh.
Outcome on_cluster(const Sandbox& box, const std::string& script) {
  box.write("script.sh", script);
  return box.run("$SOURCE/tests/support/slurm.sh 3 '. ./script.sh'");
}

/// The code blocks of a page that are in `language`.
std::vector<std::string> blocks_in(const std::string& page, const std::string& language) {
  std::vector<std::string> blocks;
  const std::string fence = "```" + language + "\n";
  for (std::size_t at = 0; (at = page.find(fence, at)) != std::string::npos;) {
    at += fence.size();
    blocks.push_back(page.substr(at, page.find("```", at) - at));
  }
  return blocks;
}

}  // namespace

TEST_CASE("every batch script and Slurm command in the manual runs", "[slurm]") {
  const Sandbox box;
  // The campaigns that they name, with fewer launches.
  for (const auto& [page, file] : {std::pair{"docs/guides/contract.md", "contract.toml"},
                                   {"docs/guides/campaign.md", "eager.toml"}}) {
    box.write(file, std::regex_replace(
                        blocks_in(box.read(WIRELAP_SOURCE "/" + std::string(page)), "toml").at(0),
                        std::regex("launches = \\d+"), "launches = 1"));
  }
  std::vector<std::string> commands;
  for (const std::string& block :
       blocks_in(box.output_of("cat $SOURCE/README.md $SOURCE/docs/*/*.md"), "sh")) {
    if (occurrences(block, "#SBATCH") > 0) {
      commands.push_back("sbatch " + std::to_string(commands.size()) + ".sh");
      box.write(commands.back().substr(7), block);
      continue;
    }
    std::istringstream lines(block);
    for (std::string line; std::getline(lines, line);) {
      if (std::regex_search(line, std::regex("^(srun|salloc|sbatch) .*wirelap")))
        commands.push_back(line);
    }
  }
  REQUIRE(commands.size() >= 5);
  std::string script = "export SBATCH_WAIT=1\n";
  for (std::size_t index = 0; index < commands.size(); ++index) {
    script += "(" + commands[index] +
              "\n) >log 2>&1; echo \"exit $?\" >>log; cat log slurm-*.out >" +
              std::to_string(index) + ".txt; rm -f slurm-*.out\n";
  }
  on_cluster(box, script);
  for (std::size_t index = 0; index < commands.size(); ++index) {
    const std::string output = box.read(std::to_string(index) + ".txt");
    CAPTURE(commands[index], output);
    // The guide's contract asks for more than TCP gives.
    CHECK(occurrences(output, occurrences(commands[index], "contract") > 0 ? "clauses missed"
                                                                           : "exit 0\n") == 1);
    CHECK(occurrences(output, " hosts") + occurrences(output, "report.html") > 0);
    CHECK(occurrences(output, "FAILED") + occurrences(output, "itself") == 0);
  }
}

TEST_CASE("the manual's job screens its hosts, and runs without the slow one", "[slurm]") {
  const Sandbox box;
  box.write("job.sh", blocks_in(box.read(WIRELAP_SOURCE "/docs/guides/slow-links.md"), "sh").at(1));
  const Outcome outcome = on_cluster(box, R"script(
    for host in h1:400 h2:100 h3:400; do
      ip netns exec "${host%:*}" tc qdisc add dev eth0 root tbf rate "${host#*:}mbit" burst 64kb latency 50ms
    done
    sbatch --wait -o job.log job.sh)script");
  const std::string log = box.read("job.log");
  CAPTURE(outcome.err, log);
  CHECK(outcome.code == 0);
  CHECK(box.read("bad-hosts") == "h2\n");
  CHECK_THAT(log, says("slow host h2") && says("\nh1\n") && says("\nh3\n") && !says("\nh2\n"));
}

TEST_CASE("under srun, libfabric needs no MPI, and ranks are numbered as the tasks are",
          "[slurm]") {
  const Sandbox box;
  const Outcome outcome = on_cluster(box, R"script(
    run=(wirelap run latency --backend ofi --op send,allreduce --sizes 8 --samples 2 --iterations 2)
    srun --mpi=none -N 3 -n 5 --distribution=cyclic "${run[@]}" -o r.json
    srun --mpi=none -N 1 -n 2 "${run[@]}"
    srun --mpi=none -N 2 "${run[@]}" --sizes many)script");
  CAPTURE(outcome.out, outcome.err);
  CHECK_THAT(outcome.out, says("5 ranks on 3 hosts") && says("ofi:shm"));
  CHECK(occurrences(outcome.out, "4 ok, 0 skipped, 0 failed") == 2);
  CHECK(occurrences(outcome.err, "wirelap: --sizes") == 1);
  const json results = box.read_json("r.json");
  std::string hosts;
  for (const json& rank : results["context"]["ranks"]) hosts += rank["host"];
  CHECK(hosts == "h1h2h3h1h2");
}

TEST_CASE("in Slurm's interactive shells, wirelap starts its own ranks and srun the job's",
          "[slurm]") {
  const Sandbox box;
  const std::string run = "wirelap run latency --op send --sizes 8 --quiet" + brief;
  box.write("typed.sh",
            run + " -o $1-alone.json\n" + run + " -o $1-two.json -n 2\n" +
                "srun --overlap --mpi=pmix -N 2 -n 2 timeout 60 " + run +
                " -o $1-srun.json </dev/null\n" + "srun --overlap --mpi=none -N 2 -n 2 " + run +
                " --backend ofi -o $1-none.json </dev/null\n" +
                "[[ $1 == pty ]] || PALS_RANKID=1 " + run + " || touch refused\nexit\n");
  // `script` gives the shell a terminal.
  const Outcome outcome = on_cluster(box, R"script(
    type_into() { (echo ". ./typed.sh $1"; until [[ -e $1.done ]]; do sleep 0.1; done) | { script -qec "$2" /dev/null; touch $1.done; }; }
    SHELL=/bin/bash type_into salloc 'salloc -N 2'
    type_into pty 'srun --mpi=pmix -N 2 --pty bash')script");
  CAPTURE(outcome.out, outcome.err);
  for (const std::string shell : {"salloc", "pty"}) {
    CAPTURE(shell);
    for (const char* own : {"-alone.json", "-two.json"})
      CHECK(occurrences(box.read(shell + own), "this allocation has 2 hosts") == 4);
    for (const char* step : {"-srun.json", "-none.json"})
      CHECK(box.read_json(shell + step)["context"]["ranks"][1]["host"] == "h2");
  }
  CHECK(std::filesystem::exists(box.path() / "refused"));
}

TEST_CASE("scancel keeps the finished rows", "[slurm]") {
  const Sandbox box;
  const Outcome outcome = on_cluster(box, R"script(
    for way in pmix:mpi none:ofi; do
      file=${way#*:}.json
      job=$(sbatch --parsable -N 2 --wrap "srun --mpi=${way%:*} wirelap run latency --backend ${way#*:} --op send --passes 1 --time 500ms --precision 0.0001% -o $file")
      until grep -qs '"ok"' $file; do sleep 0.05; done
      scancel "$job"
      while [[ -n $(squeue --noheader) ]]; do sleep 0.1; done
    done
    echo "left: $(pgrep -x wirelap).")script");
  CHECK_THAT(outcome.out, says("left: ."));
  for (const char* file : {"mpi.json", "ofi.json"}) {
    CHECK(box.read_json(file)["complete"] == false);
    CHECK_THAT(box.run("wirelap report " + std::string(file)).out,
               says("2 hosts") && says(" 0 failed") && says("INCOMPLETE") && !says(": 0 ok"));
  }
}

TEST_CASE("the shipped acceptance runs under srun, with a clause met and a clause missed",
          "[slurm]") {
  const Sandbox box;
  // One launch of each job, and clauses 4.4 and 6.6 made lax enough for any machine. The jobs that
  // have a `when` run on the imitated devices.
  box.write("device.sh", "exec " + with_device_mpi + "\"$@\"");
  box.write("c.toml", box.output_of("sed 's/^launches = 7/launches = 1/; s/\"20 ms\"/\"1 h\"/; "
                                    "/^when/ { n; s/\"$/ sh device.sh\"/ }' "
                                    "$SOURCE/docs/campaigns/acceptance.toml"));
  const Outcome outcome = on_cluster(box,
                                     "salloc -N 3 wirelap campaign c.toml --set nodes=3 --set "
                                     "cores=1 --set devices=1 --output-dir out");
  CAPTURE(outcome.out, outcome.err);
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.out, says("System: 3 hosts (h1, h2, h3)"));
  CHECK(box.run("wirelap check out --limits c.toml -o s.json").code == 1);
  const json card = box.read_json("s.json");
  CHECK(card["complete"] == true);
  CHECK(card["failed"] == 0);
  std::map<std::string, std::string> verdicts;
  for (const json& line : card["scorecard"]) {
    CAPTURE(line);
    CHECK(line["margin"].is_number());
    verdicts[line["name"].get<std::string>().substr(0, 3)] = line["verdict"];
  }
  CHECK(verdicts["1.1"] == "MISS");
  CHECK(verdicts["4.4"] == "PASS");
  CHECK(verdicts["6.1"] == "MISS");
  CHECK(verdicts["6.6"] == "PASS");
}

TEST_CASE("the end of an allocation leaves no process, and the next one resumes", "[slurm]") {
  const Sandbox box;
  // The second launch takes minutes, until `wait` is gone.
  box.write("slowed.sh", R"([[ -e wait && ${@: -1} == */.2.json ]] &&
    set -- "$@" --samples 1000000 --iterations 1000; exec "$@")");
  box.write("wait", "");
  box.write(
      "c.toml",
      "launches = 3\n[[job]]\nname = 'pair'\nlauncher = 'bash slowed.sh srun --mpi=pmix -N 2'\n"
      "run = 'latency --op send --backend mpi --mode nonblocking --sizes 8" +
          brief + "'\n");
  const Outcome outcome = on_cluster(box, R"script(
    submit() { sbatch --parsable -N 2 -o batch.log --open-mode=append "$@" --wrap 'wirelap campaign c.toml --output-dir out'; }
    job=$(submit)
    until [[ -e out/default/pair/.2.json ]]; do [[ -n $(squeue --noheader) ]] || exit 1; sleep 0.05; done
    scancel "$job"
    while [[ -n $(squeue --noheader) ]]; do sleep 0.1; done
    echo "left: $(pgrep -x 'wirelap|srun')." && cp -r out stopped
    rm wait
    submit --wait)script");
  CAPTURE(outcome.err, box.read("batch.log"), box.read("out/default/pair/2.log"));
  REQUIRE(outcome.code == 0);
  CHECK_THAT(outcome.out, says("left: ."));
  CHECK(box.read("stopped/default/pair/3.json").empty());
  CHECK(box.read("out/default/pair/1.json") == box.read("stopped/default/pair/1.json"));
  CHECK(box.read_json("out/default/pair/3.json")["context"]["ranks"][1]["host"] == "h2");
  CHECK_THAT(box.read("batch.log"), says("the same command resumes") && !says("FAILED"));
}

TEST_CASE("a program is recorded and replayed under srun, across hosts", "[slurm]") {
  const Sandbox box;
  const Outcome outcome =
      on_cluster(box, "srun --mpi=pmix -N 2 wirelap record -o trace -- " WIRELAP_BUILD
                      "/tests/recorded-program everything\n"
                      "srun --mpi=pmix -N 2 wirelap run replay --trace trace --samples 1");
  CAPTURE(outcome.err);
  CHECK_THAT(outcome.out, says("2 ranks on 2 hosts") && says("2 ok"));
}

}  // namespace wirelap::test
