// The summary, the model and the advice on overlap, from real ranks.

#include <algorithm>

#include "base/words.hpp"
#include "support/process.hpp"

namespace wirelap::test {
namespace {

std::vector<std::int64_t> switches_in(const json& results, const std::string& mode) {
  std::vector<std::int64_t> sizes;
  for (const json& row : results["results"]) {
    if (row["params"].value("series", "") == "switch" && row["mode"] == mode)
      sizes.push_back(row["bytes"]);
  }
  return sizes;
}

bool has_open_mpi_4(const Sandbox& box) {
  return box.output_of("wirelap info").find("Open MPI v4.") != std::string::npos;
}

}  // namespace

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
          "[answers]") {
  const Sandbox box;
  if (!has_open_mpi_4(box)) return;
  const std::string run =
      "wirelap run latency --backend mpi,ofi:tcp --op send,put --sizes 8 --summary";
  CHECK_THAT(box.output_of("$MPIRUN -n 2 --mca btl self,tcp " + run + brief),
             says("mpi: send through TCP (btl tcp); put through shared memory (osc sm), not TCP") &&
                 says("ofi:tcp: through the kernel's sockets (tcp;ofi_rxm on lo)"));
  CHECK_THAT(box.output_of("$MPIRUN -n 2 --mca btl self,tcp --mca osc pt2pt " + run + brief),
             says("mpi: through TCP (btl tcp)."));
  CHECK_THAT(
      join(split(box.output_of("$MPIRUN -n 2 --mca btl self,tcp " + run + " --op bcast" + brief),
                 '\n'),
           " "),
      says("unless a coll component") && says("wirelap's own algorithm"));
  CHECK_THAT(box.output_of("$MPIRUN -n 2 --mca btl self,vader " + run + brief),
             says("mpi: send through shared memory (btl vader); put through shared memory"));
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

TEST_CASE("the model finds Open MPI's eager limit wherever it is put", "[answers]") {
  const Sandbox box;
  if (!has_open_mpi_4(box)) return;
  for (const int limit : {1500, 32768}) {
    CAPTURE(limit);
    box.output_of("OMPI_MCA_btl_vader_eager_limit=" + std::to_string(limit) +
                  " wirelap run model --backend mpi --mode blocking --sizes 512:64K -o m.json");
    const auto sizes = switches_in(box.read_json("m.json"), "blocking");
    CAPTURE(sizes);
    CHECK(std::ranges::any_of(sizes, [&](auto size) { return std::abs(size - limit) <= 128; }));
  }
}

TEST_CASE("the model finds shm's inject limit, charts mark it, and limits read G", "[answers]") {
  const Sandbox box;
  box.output_of(
      "wirelap run model latency --op send --backend ofi:shm --sizes 1K:16K -o m.json -o m.html");
  const json results = box.read_json("m.json");
  const int first = results["context"]["backends"]["ofi:shm"]["inject_size"].get<int>() + 1;
  for (const char* mode : {"blocking", "nonblocking"})
    CHECK(std::ranges::count(switches_in(results, mode), first) == 1);
  // In the model's own chart, and in the latency's.
  CHECK(occurrences(box.read("m.html"), ">" + std::to_string(first) + "</text>") == 2);

  const auto check_with = [&](const std::string& promise) {
    box.write("l.toml", "[[limit]]\ntest = 'model'\nseries = 'loggp'\nbytes = " +
                            std::to_string(first) + "\n" + promise);
    return box.run("wirelap check m.json --limits l.toml");
  };
  CHECK(check_with("metric = 'G'\nmax = '1 ms/B'").code == 0);
  CHECK(check_with("metric = 'G'\nmin = '1 ms/B'").code == 1);
  CHECK_THAT(check_with("metric = 'g'\nmax = '1 ms/B'").err, says("which is a time"));
}

}  // namespace wirelap::test
