#include <iostream>

#include "support/process.hpp"

namespace wirelap::test {
namespace {

/// Runs `script` on a cluster of three nodes; see support/slurm.sh.
Outcome on_cluster(const Sandbox& box, const std::string& script) {
  box.write("script.sh", script);
  return box.run("$SOURCE/tests/support/slurm.sh 3 '. ./script.sh'");
}

bool has_slurm() {
  const Sandbox box;
  const bool possible = box.run("$SOURCE/tests/support/hosts.sh 1 'slurmd -V'").code == 0 &&
                        occurrences(box.run("wirelap info").out, "Open MPI v4") > 0;
  if (!possible) std::cout << "SKIPPED: a test cluster needs root, Slurm and Open MPI 4\n";
  return possible;
}

}  // namespace

TEST_CASE("the shipped acceptance runs under srun, with a clause met and a clause missed",
          "[slurm]") {
  if (!has_slurm()) return;
  const Sandbox box;
  // One launch of each job, and clause 4.4 made lax enough for any machine.
  box.write("c.toml", box.output_of("sed 's/^launches = 7/launches = 1/; s/\"20 ms\"/\"1 h\"/' "
                                    "$SOURCE/docs/campaigns/acceptance.toml"));
  const Outcome outcome = on_cluster(
      box, "salloc -N 3 wirelap campaign c.toml --set nodes=3 --set cores=1 --output-dir out");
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
}

TEST_CASE("the end of an allocation leaves no process, and the next one resumes", "[slurm]") {
  if (!has_slurm()) return;
  const Sandbox box;
  box.write("c.toml",
            "launches = 3\n[[job]]\nname = 'pair'\nlauncher = 'srun --mpi=pmix -N 2'\n"
            "run = 'stress --backend mpi --mode nonblocking --sizes 8 --duration 1s'\n");
  const Outcome outcome = on_cluster(box, R"script(
    submit() { sbatch --parsable -N 2 -o batch.log --open-mode=append "$@" --wrap 'wirelap campaign c.toml --output-dir out'; }
    job=$(submit)
    until [[ -e out/default/pair/.2.json ]]; do sleep 0.05; done
    scancel "$job"
    while [[ -n $(squeue --noheader) ]]; do sleep 0.1; done
    echo "left: $(pgrep -x 'wirelap|srun')." && cp -r out stopped
    submit --wait)script");
  CAPTURE(outcome.err, box.read("batch.log"));
  CHECK(outcome.code == 0);
  CHECK_THAT(outcome.out, says("left: ."));
  CHECK(box.read("stopped/default/pair/3.json").empty());
  CHECK(box.read("out/default/pair/1.json") == box.read("stopped/default/pair/1.json"));
  CHECK(box.read_json("out/default/pair/3.json")["context"]["ranks"][1]["host"] == "h2");
  CHECK_THAT(box.read("batch.log"), says("the same command resumes") && !says("FAILED"));
}

}  // namespace wirelap::test
