// The summary and the model, from real ranks and from stored results.

#include <algorithm>
#include <regex>

#include "support/process.hpp"

namespace wirelap::test {

TEST_CASE("--summary prints the end of the run's table alone, from run and from report",
          "[answers]") {
  const Sandbox box;
  const std::string run = "wirelap run --sizes 8,4K,64K" + brief;
  const std::string summary = box.output_of(run + " --summary -o r.json");
  CHECK(summary.starts_with("Summary of 2 ranks on "));
  CHECK(occurrences(summary, "\n") <= 40);
  CHECK_THAT(summary, says("get on ofi:shm") && says("MPI against raw libfabric") &&
                          says("What nonblocking gains or costs") && says("72 rows: 72 ok"));
  CHECK(box.output_of("wirelap report r.json --summary") == summary);
  CHECK(box.output_of("wirelap report r.json --summary -o r.html") == summary);
  CHECK(box.output_of("wirelap report r.json").ends_with("\n\n" + summary));
  CHECK_THAT(box.output_of("wirelap report r.json r.json --summary"),
             says("2 runs side by side") && says("ofi:shm [r 2]: through shared memory"));

  const std::string launches =
      box.output_of(run + " --op send --summary --launches 2 --output-dir L");
  CHECK(occurrences(launches, "Summary of") == 1);
  CHECK_THAT(launches, says("medians of 2 launches"));
}

TEST_CASE("the summary tells that puts go through shared memory where messages take TCP",
          "[open-mpi-4]") {
  const Sandbox box;
  const std::string run =
      "wirelap run latency --backend mpi,ofi:tcp --op send,put --sizes 8 --summary";
  CHECK_THAT(box.output_of("$MPIRUN -n 2 --mca btl self,tcp " + run + brief),
             says("mpi: send through TCP (btl tcp); put through shared memory (osc sm), not TCP") &&
                 says("ofi:tcp: through the kernel's sockets (tcp;ofi_rxm on lo)"));
  CHECK_THAT(box.output_of("$MPIRUN -n 2 --mca btl self,tcp --mca osc pt2pt " + run + brief),
             says("mpi: through TCP (btl tcp)."));
  std::string collective =
      box.output_of("$MPIRUN -n 2 --mca btl self,tcp " + run + " --op bcast" + brief);
  collective = std::regex_replace(collective, std::regex("\\s+"), " ");
  CHECK_THAT(collective, says("unless a coll component") && says("wirelap's own algorithm"));
  CHECK_THAT(box.output_of("$MPIRUN -n 2 --mca btl self,vader " + run + brief),
             says("mpi: send through shared memory (btl vader); put through shared memory"));
}

TEST_CASE("launches of mixed set-ups name no path, and their warning keeps its brackets",
          "[answers]") {
  const Sandbox box;
  box.output_of("wirelap run latency --backend mpi --op send --sizes 8 --launches 2" + brief +
                " --output-dir L");
  const auto summary_with = [&](const std::string& transport) {
    json results = box.read_json("L/launch-0002.json");
    results["context"]["environment"]["OMPI_MCA_btl"] = "self,tcp";
    results["context"]["backends"]["mpi"]["transport"] = transport;
    box.write("L/launch-0002.json", results.dump());
    const std::string summary = box.output_of("wirelap report L --summary");
    CHECK(occurrences(summary, "(") == occurrences(summary, ")"));
    return std::regex_replace(summary, std::regex("\\s+"), " ");
  };
  CHECK_THAT(summary_with("pml ob1, btl self,tcp"),
             says("mpi: through paths that differ between the launches.") &&
                 says("| pml ob1, btl self,tcp)."));
  CHECK_THAT(summary_with(std::string(2000, 'x')), says("their median mixes them"));
}

TEST_CASE("the path is told as far as the stored components show it", "[answers]") {
  const Sandbox box;
  box.output_of("wirelap run latency --backend mpi --op send --sizes 8 -o r.json" + brief);
  const auto path_with = [&](const char* transport, const char* other_host) {
    json results = box.read_json("r.json");
    results["context"]["libraries"]["mpi"] = "Open MPI v4.1.4";
    results["context"]["backends"]["mpi"]["transport"] = transport;
    results["context"]["ranks"][0]["host"] = "a";
    results["context"]["ranks"][1]["host"] = other_host;
    box.write("other.json", results.dump());
    return box.output_of("wirelap report other.json --summary");
  };
  CHECK_THAT(path_with("pml ob1, btl self,sm,tcp,vader", "b"),
             says("mpi: between hosts through TCP (btl tcp)."));
  CHECK_THAT(path_with("pml ob1, btl self,sm,tcp", "a"), says("mpi: through TCP (btl tcp)."));
  CHECK_THAT(path_with("pml ob1, btl openib,self,tcp", "b"), says("through btl openib or tcp."));
  CHECK_THAT(path_with("pml cm, mtl psm2, btl self,vader", "a"), says("through mtl psm2, which"));
  CHECK_THAT(path_with("pml ucx, btl self,vader", "a"), says("through pml ucx, which"));
  CHECK_THAT(path_with("unknown", "a"), says("that this MPI does not name"));
}

// Where the switches lie depends on real times. The simulator tests that, and `./dev bench model`
// measures it on Open MPI's eager limit and on shm's inject limit.
TEST_CASE("the model runs on both back ends, and fits a range from the first size", "[answers]") {
  const Sandbox box;
  CHECK_THAT(box.output_of("wirelap run model --sizes 2K:8K -o m.json" + brief),
             says(" 0 failed. Data verified in "));
  const json rows = box.read_json("m.json")["results"];
  CHECK(std::ranges::count_if(rows, [](const json& row) {
          return row["params"].value("series", "") == "loggp" && row["bytes"] == 2048;
        }) == 4);
}

TEST_CASE("charts mark a model's switch, and limits read G", "[answers]") {
  const Sandbox box;
  // These are results of model and latency on shm, with one switch, at 4097 bytes.
  const std::string results = "$SOURCE/tests/formats/other-results/model.json";
  box.output_of("wirelap report " + results + " -o m.html");
  // The model's own chart has the mark, and so has the latency's.
  CHECK(occurrences(box.read("m.html"), ">4097</text>") == 2);

  const auto check_with = [&](const std::string& promise) {
    box.write("l.toml", "[[limit]]\ntest = 'model'\nseries = 'loggp'\nbytes = 4097\n" + promise);
    return box.run("wirelap check " + results + " --limits l.toml");
  };
  CHECK(check_with("metric = 'G'\nmax = '1 ms/B'").code == 0);
  CHECK(check_with("metric = 'G'\nmin = '1 ms/B'").code == 1);
  CHECK_THAT(check_with("metric = 'g'\nmax = '1 ms/B'").err, says("which is a time"));
}

}  // namespace wirelap::test
