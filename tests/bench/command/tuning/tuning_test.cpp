// `--mpi-algorithm` and `tune` on Open MPI itself. tests/bundle.sh runs them on MPICH.

#include <set>

#include "support/hosts.hpp"

namespace wirelap::test {
namespace {

const std::string slow_choice = "env LD_PRELOAD=$BUILD/tests/libslow_choice.so ";
const std::string under_rules =
    "env OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_dynamic_rules_filename=rules ";
const std::string tuned_program = "$BUILD/tests/tuned-program ";
const std::vector<std::string> ruled_ops{
    "bcast", "reduce", "allreduce", "allgather", "alltoall", "reduce-scatter", "reduce-scatterv"};

std::string tuning(const std::vector<std::string>& ops, const std::string& options) {
  std::string list;
  for (const std::string& op : ops) list += (list.empty() ? "" : ",") + op;
  return slow_choice + "wirelap run tune --passes 6 --rules rules -o r.json --op " + list + " " +
         options;
}

json rows_where(const Sandbox& box, const json& params) {
  json rows = json::array();
  const json results = box.read_json("r.json");
  for (const json& row : results["results"]) {
    if (std::ranges::all_of(params.items(), [&](auto& own) {
          return row["params"].value(own.key(), json()) == own.value();
        }))
      rows.push_back(row);
  }
  return rows;
}

/// Gives each rule an algorithm that does not exist, so that a call fails where a rule is live.
const std::string spoil_rules = "sed -Ei 's/^(    [0-9]+) [1-9]/\\1 99/' rules";
const std::string probe = tuned_program + "probe 1023 1024 1500 2048 2049";

/// Checks that the calls of `probe` failed on four ranks from 1K to 2K, and nowhere else.
void check_probe(const std::string& printed, const std::vector<std::string>& ops) {
  std::string expected;
  for (const char* bytes : {"1024", "1500", "2048"}) {
    for (const std::string& op : ops) expected += op + " 4 " + bytes + "\n";
  }
  CHECK(printed == expected);
}

}  // namespace

TEST_CASE("each of Open MPI's algorithms is checked, or skipped with a reason", "[algorithms]") {
  const Sandbox box;
  box.output_of(
      "wirelap run latency -n 3 --backend mpi --op collectives,reduce-scatterv --sizes 8,4000 "
      "--mpi-algorithm all --mpi-segment 0,512 --samples 1 --iterations 2 --warmup 0 -o r.json");
  const json ring = rows_where(box, {{"mpi-algorithm", "ring"}});
  const auto status = [&](const char* op, int bytes) {
    return std::ranges::find_if(ring,
                                [&](const json& row) {
                                  return row["op"] == op && row["bytes"] == bytes &&
                                         row["mode"] == "blocking";
                                })
        ->at("status");
  };
  CHECK(status("allreduce", 8) == "skipped");
  CHECK(status("allreduce", 4000) == "ok");
  for (const json& row : rows_where(box, {{"mpi-algorithm", "two_proc"}}))
    CHECK(row["status"] == "skipped");
  const json segmented = rows_where(box, {{"mpi-algorithm", "pipeline"}, {"mpi-segment", "512"}});
  REQUIRE(segmented.size() == 4);
  for (const json& row : segmented) {
    CHECK(row["metrics"].contains("vs_native") == (row["bytes"] == 4000));
  }
  check_refusal("wirelap run latency --op bcast --mpi-algorithm pipline", "'pipeline'");
  check_refusal("wirelap run latency --mpi-algorithm all", "name a collective with --op");
  check_refusal("wirelap run latency --rules rules", "--rules is for `wirelap run tune`");
  check_refusal("wirelap run tune --rules no/folder", "no/folder");
}

TEST_CASE("a forced algorithm runs, and a choice without effect is no measurement",
          "[algorithms]") {
  const Sandbox box;
  const std::string run =
      "wirelap run latency -n 3 --backend mpi --mode blocking --op allreduce --sizes 4K "
      "--mpi-algorithm 3,ring -o r.json --quiet" +
      brief;
  CHECK(box.output_of("FAULT=order " + slow_choice + run) == "order kept\norder broken\n");
  box.write("rules", "0\n");
  for (const std::string& prefix :
       {under_rules, std::string("OMPI_MCA_coll_tuned_use_dynamic_rules=0 ")}) {
    box.output_of(prefix + run);
    CHECK(rows_where(box, {{"mpi-algorithm", "ring"}}).at(0)["status"] == "skipped");
  }
  const Outcome tuned = box.run(under_rules + "wirelap run tune --sizes 8 --rules rules");
  CHECK(tuned.code == 1);
  CHECK_THAT(tuned.err, says("unset OMPI_MCA_coll_tuned_dynamic_rules_filename"));
  CHECK(box.read("rules") == "0\n");
  for (const char* dormant : {"bcast_algorithm=9", "dynamic_rules_filename=rules"})
    check_refusal(std::string("OMPI_MCA_coll_tuned_") + dormant + " " + run,
                  "would put it in force", box);
}

TEST_CASE("an algorithm that fails or delivers wrong data is reported, and does not win",
          "[algorithms]") {
  const auto [fault, words] = GENERATE(
      table<std::string, std::string>({{"error", "MPI_Bcast failed"}, {"data", "wrong data"}}));
  const Sandbox box;
  box.write("rules", "earlier");
  const Outcome outcome =
      box.run("FAULT=" + fault + " " + tuning({"bcast"}, "--sizes 1K --mpi-algorithm 1,6"));
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.out, says("FAILED [mpi; bcast 1K, basic_linear]: " + words));
  CHECK_THAT(box.read("rules"), says("1024 6 0 0 # binomial"));
  CHECK(box.read("rules.kept") == "earlier");
}

TEST_CASE("each rule is live at both of its ends and nowhere else, and its campaign measures those",
          "[tuning]") {
  const Sandbox box;
  box.output_of("$MPIRUN -n 4 " +
                tuning(ruled_ops, "--sizes 1K:2K --mpi-algorithm 1 --same-counts"));
  CHECK(occurrences(box.output_of("wirelap campaign rules.confirm.toml --dry-run"),
                    "--sizes 1K,2K") == 2 * ruled_ops.size());
  box.output_of(spoil_rules);
  check_probe(box.output_of("$MPIRUN -n 5 " + under_rules + probe), ruled_ops);
}

TEST_CASE("by default no rule breaks a program that is legal and awkward", "[tuning]") {
  const Sandbox box;
  const std::string awkward = "timeout 60 $MPIRUN -n 3 " + under_rules + tuned_program + "awkward";
  const std::string options = "-n 3 --sizes 4K --mpi-segment 0,1K --mpi-algorithm ";
  for (int number = 1; number <= 9; ++number) {
    CAPTURE(number);
    box.output_of(tuning(ruled_ops, options + std::to_string(number) + " --op gather,scatter"));
    CHECK(box.output_of(awkward) == "");
  }
  box.output_of(tuning({"allreduce"}, options + "ring --commutative"));
  CHECK_THAT(box.output_of(awkward), says("allreduce is wrong"));
}

TEST_CASE("tune takes the collectives and sizes of a trace", "[tuning]") {
  const Sandbox box;
  box.output_of("$MPIRUN -n 4 wirelap record -o trace -- " + tuned_program + "probe 1001");
  box.output_of(slow_choice +
                "wirelap run tune -n 4 --trace trace --op bcast,allreduce "
                "--mpi-algorithm 1 --passes 6 --rules rules -o r.json");
  std::set<std::string> rules;
  for (const json& row : rows_where(box, {{"outcome", "rule"}})) {
    rules.insert(row["op"].get<std::string>() + " " + row["bytes"].dump() + " " +
                 row["params"].value("groups", "all"));
  }
  CHECK(rules == std::set<std::string>{"allreduce 1001 all", "allreduce 1001 each:3",
                                       "bcast 1001 all", "bcast 1001 each:3"});
}

TEST_CASE("in Open MPI 5 the choice and the rules get past han", "[open-mpi-5]") {
  const Sandbox box;
  const std::vector<std::string> ops{"bcast", "allreduce", "allgather"};
  const Outcome outcome = among_hosts(
      box, 2,
      "export RANKS_PER_HOST=2\nacross env FAULT=order " +
          tuning(ops, "--sizes 1K:2K --mpi-algorithm 1,4 --mpi-segment 0 --same-counts >tuned") +
          "\n" + spoil_rules + "\neval \"$(grep '^  export' tuned)\"\nacross " + probe + " >probed",
      "open-mpi-5");
  CAPTURE(outcome.err, box.read("tuned"));
  REQUIRE(outcome.code == 0);
  CHECK_THAT(box.read("tuned"), says("order broken") && says("coll_han_dynamic_rules_filename"));
  check_probe(box.read("probed"), ops);
}

TEST_CASE("between slow hosts tune finds the pipeline, and a new launch confirms its file",
          "[hosts]") {
  const Sandbox box;
  const Outcome outcome = among_hosts(box, 6, R"(
    for number in 1 2 3 4 5 6; do shape h$number 400mbit; done
    across wirelap run tune --op bcast --sizes 512K --mpi-algorithm pipeline --mpi-segment 0,32K \
      --same-counts --passes 6 --rules rules -o r.json
    sed -i 's/^name = "The.*/&\nlaunches = 1/' rules.confirm.toml
    on h1 wirelap campaign rules.confirm.toml --output-dir again
    wirelap compare again/library again/tuned -o compared.json)");
  CAPTURE(outcome.out, outcome.err);
  REQUIRE(outcome.code == 0);
  const json rule = rows_where(box, {{"outcome", "rule"}}).at(0);
  CHECK(rule["params"]["mpi-segment"] == "32K");
  CHECK(rule["metrics"]["speedup"]["value"] > 2.5);
  CHECK(box.read_json("compared.json")["comparisons"][0]["ratio"] < 1 / 2.5);
}

TEST_CASE("ranks whose clocks are shifted against each other still start together", "[hosts]") {
  const Sandbox box;
  box.write("shifted.sh",
            "exec unshare --time --fork --monotonic $((OMPI_COMM_WORLD_RANK * 1000)) \"$@\"");
  box.output_of(
      "$MPIRUN -n 2 sh shifted.sh wirelap run latency --op bcast --sizes 8 --start clock "
      "--backend mpi,ofi -o r.json" +
      brief);
  const json rows = rows_where(box, json::object());
  REQUIRE(rows.size() == 4);
  for (const json& row : rows) {
    CHECK((row["metrics"]["time"]["value"] > 0 && row["metrics"]["time"]["value"] < 1));
    CHECK(row["metrics"]["clock_error"]["value"] > 0);
  }
}

}  // namespace wirelap::test
