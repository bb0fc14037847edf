// The programs on device memory: the imitated driver's, under an MPI that is made to take it.

#include "bench/command/tables.hpp"

namespace wirelap::test {
namespace {

const std::string one_sample = " --samples 1 --passes 1 --iterations 2 --warmup 0";
const std::string one_send = "wirelap run latency --op send --sizes 8 --mode blocking" + one_sample;

/// Those that are not ok and verified, but for the skips whose reason holds `allowed`.
std::string faulty_rows(const json& results, const std::string& allowed = "no reason") {
  std::string text;
  for (const json& row : results["results"]) {
    if (row["status"] == "skipped" &&
        row["reason"].get<std::string>().find(allowed) != std::string::npos)
      continue;
    if (row["status"] != "ok" || (row["verified"] != true && !row["bytes"].is_null()))
      text += row.dump() + "\n";
  }
  return text;
}

}  // namespace

TEST_CASE("every test moves device memory on MPI, and checks it there", "[devices]") {
  const Sandbox box;
  box.output_of(
      with_device_mpi +
      "wirelap run latency flood --backend mpi -n 3 --memory cuda,host:rocm --sizes 8,40000 " +
      "--algorithm native,portable -o a.json --op send,ssend,exchange,put,get," +
      "collectives,alltoallw,reduce-scatterv" + one_sample);
  const json all = box.read_json("a.json");
  CHECK(faulty_rows(all, "--algorithm portable") == "");
  CHECK(all["results"].size() > 500);
  // Open MPI 4.1's osc ucx crashes on a dynamic window that is made anew.
  for (const auto& [memory, component] : {std::pair{"allocate", "ucx"}, {"dynamic", "rdma"}}) {
    box.output_of(
        with_device_mpi + "OMPI_MCA_osc=" + component +
        " wirelap run overlap stress links --backend mpi --memory cuda:host --sizes 64K " +
        "--op send,put,exchange,bandwidth --work 20us --rma-sync flush,fence " +
        "--persistent=false,true -o b.json --rma-memory " + memory + one_sample);
    CHECK(faulty_rows(box.read_json("b.json")) == "");
  }
  box.output_of(with_device_mpi +
                "wirelap run step --backend mpi --memory cuda,cuda:host --sizes 64K --strict " +
                "--shape halo-corners,sweep,incast --allreduce 8 --work 20us -o c.json" +
                one_sample);
  CHECK(faulty_rows(box.read_json("c.json")) == "");
  CHECK(box.read_json("c.json")["results"].size() == 12);
}

TEST_CASE("a list of memories is compared with the host's, and the context names the devices",
          "[devices]") {
  const Sandbox box;
  const std::string out = box.output_of(with_device_mpi +
                                        "CUDA_VISIBLE_DEVICES=2,1 wirelap run latency --op send "
                                        "--sizes 1M --backend mpi --memory host,cuda -o r.json" +
                                        brief);
  CHECK_THAT(out,
             says("cuda: rank 0 on device 0 (Imitation, PCI 0000:8a:00.0); rank 1 on device 1") &&
                 says("memory=cuda") && says("b/host") && says("device memory is"));
  const json results = box.read_json("r.json");
  CHECK(results["context"]["ranks"][1]["devices"]["cuda"]["pci"] == "0000:23:00.0");
  for (const json& row : results["results"]) {
    CHECK(row["metrics"].contains("vs_host") == row["params"].contains("memory"));
    CHECK(row["resolved"].contains("device_path") == row["params"].contains("memory"));
  }
  box.output_of("wirelap report r.json -o again.json -o r.html");
  CHECK(box.read_json("again.json")["context"]["ranks"] == results["context"]["ranks"]);
  CHECK_THAT(box.read("r.html"), says("cuda device 1 (Imitation, PCI 0000:23:00.0)"));
  box.write("l.toml", "[[limit]]\nmemory = \"CUDA\"\nmetric = \"vs_host\"\nmin = 0\n");
  CHECK(box.run("wirelap check r.json --limits l.toml").code == 0);
}

TEST_CASE("ranks that came to one device spread over the idle ones", "[devices]") {
  const Sandbox box;
  const std::string in_one_socket =
      with_device_mpi + "HWLOC_XMLFILE=$SOURCE/tests/device/gpus.xml HWLOC_THISSYSTEM=1 ";
  const Outcome outcome =
      box.run(in_one_socket + one_send +
              " --backend mpi --memory cuda --cpus 1 --mode nonblocking -o r.json");
  CHECK(outcome.code == 0);
  CHECK_THAT(outcome.err, says("some ranks changed their device") && !says("share a device"));
  const json ranks = box.read_json("r.json")["context"]["ranks"];
  CHECK(ranks[0]["devices"]["cuda"]["index"] == 2);
  CHECK(ranks[1]["devices"]["cuda"]["numa_distance"] == 32);
  CHECK_THAT(
      box.output_of(in_one_socket + "wirelap info"),
      says("cuda: 3 devices") && says("device 2 (Imitation, PCI 0000:8a:00.0); near processors 1"));
}

TEST_CASE("where device memory cannot be had, the cause is named and nothing is measured",
          "[devices]") {
  const Sandbox box;
  const auto failure = [&](const std::string& command) {
    const Outcome outcome = box.run(command);
    CAPTURE(command, outcome.err);
    CHECK(outcome.code == 1);
    CHECK_THAT(outcome.out, !says("Data verified in"));
    return outcome.err;
  };
  box.write("libcuda.so.1", "");
  const std::string without_driver = "env LD_LIBRARY_PATH=.:$LD_LIBRARY_PATH ";
  CHECK_THAT(failure(without_driver + one_send + " --memory cuda --op barrier"),
             says("cannot load the GPU's driver") && says("libcuda.so.1"));
  const Outcome beside_host = box.run(without_driver + one_send + " --memory host,cuda --summary");
  CHECK(beside_host.code == 0);
  CHECK(occurrences(beside_host.err, "libcuda.so.1") == 1);
  const std::string on_mpi = one_send + " --backend mpi --memory cuda";
  CHECK_THAT(failure(with_driver + "CUDA_VISIBLE_DEVICES= " + on_mpi),
             says("the cuda driver finds no device") && says("CUDA_VISIBLE_DEVICES is ''"));
  CHECK_THAT(failure(with_device_mpi + "STAGING_MPI=refuses " + on_mpi),
             says("this MPI takes no cuda memory"));
  CHECK_THAT(failure(with_device_mpi + "STAGING_MPI=pretends " + on_mpi),
             says("in latency send") && says("the host touched device memory"));
  CHECK_THAT(failure(with_device_mpi +
                     "wirelap run latency --op send --backend mpi --memory cuda --sizes 600M"),
             says("on cuda device 0") && says("out of memory"));
  check_refusal(with_driver + on_mpi + " --device 3", "there is no cuda device 3", box);
  check_refusal("wirelap run bsp --memory cuda", "no selected test uses --memory");
}

TEST_CASE("under Open MPI, a window on one side's device needs one named component",
          "[devices-open-mpi]") {
  const std::string components = GENERATE("^sm", "rdma");
  const Outcome outcome = Sandbox().run(with_device_mpi + "OMPI_MCA_osc=" + components +
                                        " wirelap run latency --op put --sizes 8 --backend mpi "
                                        "--memory cuda:host");
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.out, !says("Data verified in"));
  CHECK_THAT(outcome.err, says("name one component"));
}

TEST_CASE("Open MPI 4 is asked for the run, and not only for its build", "[devices-open-mpi-4]") {
  const Outcome outcome = Sandbox().run(with_device_mpi + "STAGING_MPI=switched-off " + one_send +
                                        " --backend mpi --memory cuda");
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.err, says("takes no cuda memory") && says("opal_cuda_support=true"));
}

TEST_CASE("a rank needs a device only where its buffers lie on one", "[devices]") {
  const Sandbox box;
  const std::string rank = with_device_mpi + "$hide " + one_send +
                           " --op put --backend mpi --memory cuda:host,host:cuda -o r.json";
  box.write("rank.sh", "hide=$1\nexec " + rank);
  CHECK(box.run("$MPIRUN -n 1 sh rank.sh : -n 1 sh rank.sh CUDA_VISIBLE_DEVICES=").code == 0);
  const json results = box.read_json("r.json");
  CHECK(results["context"]["ranks"][1]["devices"]["cuda"].is_null());
  for (const json& row : results["results"])
    CHECK(row["status"] == (row["params"]["memory"] == "cuda:host" ? "ok" : "skipped"));
}

TEST_CASE("osu takes device memory as OSU does", "[devices]") {
  const Sandbox box;
  const auto run = [&](const std::string& words) {
    const std::string out =
        box.output_of(with_device_mpi + "wirelap osu " + words + " -m 8:8 -i 5 -x 1 -c -o r.json");
    box.write("osu.log", out);
    box.output_of("wirelap report osu.log --ranks 2 -o log.json");
    const json params = box.read_json("r.json")["results"][0]["params"];
    CHECK(box.read_json("log.json")["results"][0]["params"].value("memory", "host") ==
          params.value("memory", "host"));
    return params.value("memory", "host") + "\n" + out;
  };
  CHECK_THAT(run("latency -d cuda D D"),
             says("cuda\n") && says("# OSU MPI-CUDA Latency Test") && says("Pass"));
  CHECK_THAT(run("bw -d rocm H D"),
             says("host:rocm\n") && says("on HOST (H) and Receive Buffer on DEVICE (D)"));
  CHECK_THAT(run("latency -d cuda"), says("host\n"));
  CHECK_THAT(run("latency D D"),
             says("cuda\n") && says("MPI-CUDA") && says("Send Buffer on DEVICE (D)"));
  CHECK_THAT(run("allreduce -d cuda"), says("cuda\n") && says("MPI-CUDA Allreduce"));
  CHECK_THAT(run("put_latency -d cuda D H"), says("cuda:host\n") && says("MPI_Put-CUDA") &&
                                                 says("MPI_Win_create\n") &&
                                                 says("Rank 0 Memory on DEVICE"));
  check_refusal("wirelap osu latency -d managed", "unknown value 'managed'");
  check_refusal("wirelap osu latency -d cuda D", "for both sides");
}

TEST_CASE("imb takes the host's GPU, and its log tells which kind", "[devices]") {
  const Sandbox box;
  check_read_back(
      box, with_device_mpi +
               "wirelap imb Exchange Bcast Unidir_put -mem_alloc_type device -msgsize 64 -iter 2");
  const json rows = box.read_json("own.json")["results"];
  CHECK(rows.size() == 4);
  for (const json& row : rows)
    CHECK((row["params"]["memory"] == "cuda" && row["verified"] == true));
  const Outcome outcome =
      box.run(without_gpus + "wirelap imb PingPong -mem_alloc_type device -msgsize 8");
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.out, says(" skipped; "));
}

TEST_CASE("a fixture's buffers follow --memory, and its name tells", "[devices]") {
  const Sandbox box;
  box.output_of(with_device_mpi +
                "example-halo --backend mpi --mode blocking --memory host,cuda "
                "--benchmark_filter=/64/ -o r.json" +
                short_time);
  const json rows = box.read_json("r.json")["results"];
  REQUIRE(rows.size() == 2);
  CHECK(rows[1]["status"] == "ok");
  CHECK(rows[1]["bytes"] == 64);
  CHECK(rows[1]["params"] == json{{"memory", "cuda"}});
  CHECK(rows[1]["resolved"]["device_path"] == "unknown");
  const Outcome on_host =
      box.run(with_device_mpi +
              "$MPIRUN -n 3 example-teams --backend mpi --memory cuda --benchmark_filter=Teams" +
              short_time);
  CHECK(on_host.code != 0);
  CHECK_THAT(on_host.out, says("no buffer where --memory says"));
}

TEST_CASE("the shipped acceptance has device clauses where it is told of devices", "[devices]") {
  const Sandbox box;
  const std::string dry_run = "wirelap campaign $SOURCE/docs/campaigns/acceptance.toml --dry-run";
  const Outcome without = box.run(dry_run);
  CHECK_THAT(without.out, !says("--memory"));
  CHECK_THAT(without.err, says("jobs are left out, with 7 clauses"));
  const Outcome with = box.run(dry_run + " --set devices=4 --set memory=rocm");
  CHECK_THAT(with.out, says("--ntasks-per-node=4") && says("--memory rocm"));
  CHECK(with.err == "");

  box.write("c.toml", R"(launches = 1
[variables]
devices = 0
[[job]]
name = "host"
run = "latency --op send --sizes 8 --backend mpi --samples 1"
[[job]]
name = "gpu"
when = "{devices}"
run = "latency --op send --sizes 8 --backend mpi --samples 1 --memory cuda"
[[limit]]
job = "gpu"
memory = "cuda"
metric = "time"
max = "0.001 ns"
)");
  CHECK(
      box.run(with_device_mpi + "wirelap campaign c.toml --set devices=2 --output-dir out").code ==
      1);
  CHECK_THAT(box.run("wirelap check out --limits c.toml").out, says("1 of 1 clause missed"));
}

}  // namespace wirelap::test
