// The back end ucx, and an MPI over UCX, as users run them: on one host, between hosts, and on
// Soft-RoCE. The stack "" has the system's UCX, and "ucx" the current release.

#include <regex>

#include "support/guests.hpp"

namespace wirelap::test {
namespace {

/// Open MPI takes UCX by itself only beside a Mellanox NIC.
const std::string over_ucx =
    " --mca pml ucx --mca osc ucx --mca pml_ucx_tls any --mca pml_ucx_devices any ";

std::string in_one_line(const std::string& text) {
  return std::regex_replace(text, std::regex("\\s+"), " ");
}

void check_ucx_among_hosts(const std::string& stack, int hosts, const std::string& script) {
  const Outcome outcome = among_hosts(Sandbox(std::chrono::minutes(10)), hosts, script, stack);
  CAPTURE(stack, script, outcome.out, outcome.err);
  CHECK(outcome.code == 0);
}

}  // namespace

TEST_CASE("info lists UCX's transports and devices, and a default run does not load UCX", "[ucx]") {
  const Sandbox box;
  CHECK_THAT(in_one_line(box.output_of("wirelap info")),
             says("ucx: UCX 1.") && says(" tcp lo ") && says(" posix memory "));
  box.output_of("wirelap run latency --op send --sizes 8 -o r.json" + brief);
  const json results = box.read_json("r.json");
  CHECK(values_at(results["results"], "/backend") == std::set<json>{"mpi", "ofi:shm"});
  CHECK(!results["context"]["libraries"].contains("ucx"));
}

TEST_CASE("ucx refuses a transport or a NIC that is not there, and a UCX that does not load",
          "[ucx]") {
  const Sandbox box;
  check_refusal("wirelap run --backend ucx --domain nic9", "UCX has no 'nic9' here; present: ");
  const Outcome unknown = box.run("wirelap run --backend ucx:pigeon");
  CHECK(unknown.code == 2);
  CHECK_THAT(unknown.err, says("UCX has no transport 'pigeon' here; present: self, tcp"));
  box.write("libucp.so.0", "This is no library.");
  check_refusal("LD_LIBRARY_PATH=. wirelap run --backend ucx", "cannot load UCX: ", box);
  CHECK_THAT(box.output_of("LD_LIBRARY_PATH=. wirelap info"), says("ucx: not found"));
}

TEST_CASE("ucx runs osu and imb, and a job without MPI", "[ucx]") {
  const Sandbox box;
  CHECK_THAT(box.output_of("wirelap osu bw -m 8:8 -i 2 -x 0 -c --backend ucx --domain lo"),
             says("(wirelap on ucx") && says("Pass"));
  CHECK_THAT(box.output_of("wirelap imb PingPong Allreduce -msgsize 64 -iter 2 --backend ucx:tcp"),
             says("wirelap on ucx:tcp") && says("Benchmarking Allreduce"));
  const FreePort port;
  auto other = box.start("wirelap run --connect " + port.address());
  CHECK_THAT(
      box.output_of("wirelap run --backend ucx --sizes 8 --listen " + port.address() + brief),
      says("12 rows: 12 ok"));
  CHECK(other.wait().code == 0);
}

TEST_CASE("ucx takes no signals, alone or beside an Open MPI over UCX, whose path is told right",
          "[ucx]") {
  const Sandbox box;
  box.output_of("$BUILD/tests/rank-tests '[ucx-alone]'");
  box.output_of("$MPIRUN -n 2" + over_ucx +
                "$BUILD/tests/rank-tests --order decl '[ucx-alone],[mpi-over-ucx],[real-ucx]'");
}

TEST_CASE("an MPI over UCX's TCP is said to be that, and ucx is suggested", "[ucx]") {
  const Sandbox box;
  const std::string summary =
      in_one_line(box.output_of("$MPIRUN -n 2 -x UCX_TLS=tcp,self" + over_ucx +
                                "wirelap run latency --sizes 8 --summary" + brief));
  CHECK_THAT(summary, says("mpi: through UCX's TCP (tcp/lo).") && says("use --backend mpi,ucx") &&
                          !says("MPI's cost"));
  CHECK(occurrences(summary, "The paths differ: tcp/lo against libfabric's shm.") == 3);
}

TEST_CASE("puts that MPI sends as messages, and strided data, are not told a send's path",
          "[ucx]") {
  const Sandbox box;
  const std::string run =
      "OMPI_MCA_osc=pt2pt $MPIRUN -n 2 --mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices "
      "any "
      "wirelap run --backend mpi,ucx --mode blocking --summary" +
      brief;
  CHECK_THAT(in_one_line(box.output_of(run + " latency --op put --sizes 64K")),
             says("The paths differ: cma/memory against sysv/memory."));
  CHECK(occurrences(in_one_line(box.output_of(run + " datatype --op vector,iovec")),
                    "through UCX's shared memory (sysv/memory or cma/memory).") == 2);
}

TEST_CASE("a difference is called MPI's cost only at the sizes where both took the same path",
          "[ucx]") {
  const Sandbox box;
  box.output_of("$MPIRUN -n 2" + over_ucx +
                "wirelap run latency --backend mpi,ucx --op send --sizes 8,64K -o r.json" + brief);
  // MPI is made twice as slow at `slow_size`, and as fast at the other.
  const auto summary_with = [&](const char* route_of_mpi, int slow_size) {
    json results = box.read_json("r.json");
    json& backends = results["context"]["backends"];
    backends["ucx"]["route_within_host"] = "shared memory (sysv/memory, from 8K bytes cma/memory)";
    backends["mpi"]["route_within_host"] = route_of_mpi;
    backends["mpi"].erase("fast_route_within_host");
    if (route_of_mpi == std::string()) backends["mpi"].erase("route_within_host");
    for (json& row : results["results"]) {
      if (row["backend"] != "ucx") continue;
      const double ratio = row["bytes"] == slow_size ? 0.5 : 1;
      row["metrics"]["vs_mpi"].update({{"value", ratio}, {"ci", {ratio, ratio}}});
    }
    box.write("other.json", results.dump());
    return in_one_line(box.output_of("wirelap report other.json --summary"));
  };
  const char* same = "shared memory (sysv/memory, from 9000 bytes cma/memory)";
  CHECK_THAT(
      summary_with(same, 8),
      says("MPI against raw UCX") && !says("use --backend") &&
          says("slower than ucx at 8 bytes. Both took the same path, so that is MPI's cost."));
  CHECK_THAT(summary_with(same, 0), says("within 10% of ucx. Both took the same path."));
  CHECK_THAT(summary_with("TCP (tcp/lo)", 8),
             says("The paths differ: tcp/lo against sysv/memory.") && !says("MPI's cost"));
  const char* in_part = "shared memory (sysv/memory)";
  CHECK_THAT(summary_with(in_part, 65536),
             says("The paths differ at 64K bytes: sysv/memory against cma/memory.") &&
                 !says("MPI's cost"));
  CHECK_THAT(summary_with(in_part, 8),
             says("Elsewhere they are the same, and there the difference is MPI's cost."));
  CHECK_THAT(summary_with("", 8), says("through pml ucx, which") && says("The paths may differ."));
}

TEST_CASE("fixtures run on ucx, with teams and one-sided operations", "[ucx-hosts]") {
  const Sandbox box;
  CHECK_THAT(box.output_of("example-halo --backend ucx --benchmark_filter=/64/" + short_time),
             says("ucx/blocking") && says("ucx/nonblocking") && !says("mpi/") && !says("ERROR"));
  CHECK_THAT(box.output_of("wirelap-gbench latency --backend ucx --op put,allreduce --sizes 8 "
                           "--groups mod:2 -n 4" +
                           short_time),
             says("latency/put/ucx/") && says("latency/allreduce/ucx/") && !says("ERROR"));
}

TEST_CASE("the current UCX conforms and runs every test within a host", "[ucx-hosts]") {
  check_ucx_among_hosts("ucx", 1,
                        R"(
    on h1 wirelap info | grep -E 'ucx: UCX 1\.[2-9][0-9]'
    on h1 $BUILD/tests/rank-tests --order decl '[ucx-alone],[real-ucx],[ucx-on-one-host]'
    on h1 $SOURCE/tests/support/mpirun.sh mpiexec -n 2)" +
                            over_ucx + R"($BUILD/tests/rank-tests '[mpi-over-ucx]'
    on h1 env -u HOST_COUNT ATOMICS=fetch-add,compare-swap $SOURCE/tests/short_pass.sh wirelap --backend ucx)");
}

TEST_CASE("ucx conforms and runs every test over TCP between hosts", "[ucx-hosts]") {
  check_ucx_among_hosts(GENERATE("", "ucx"), 2, R"(
    export UCX_TLS=tcp,self UCX_NET_DEVICES=eth0
    RANKS_PER_HOST=2 across $BUILD/tests/rank-tests '[real-ucx]'
    ATOMICS=fetch-add,compare-swap . $SOURCE/tests/short_pass.sh wirelap --backend ucx)");
}

TEST_CASE("between hosts, each rank's NIC and path are told, for ucx and for an MPI over UCX",
          "[ucx-hosts]") {
  const Sandbox box;
  const Outcome outcome = among_hosts(box, 2,
                                      R"(
    add_nic 1
    export UCX_TLS=tcp,self UCX_NET_DEVICES=eth0
    run=(wirelap run latency --op send,put --sizes 8 --summary)" +
                                          brief + R"()
    across)" + over_ucx + R"("${run[@]}" --backend mpi,ucx >same.txt
    across)" + over_ucx + R"("${run[@]}" --backend mpi,ucx --domain eth1 >other.txt
    on h2 cat /sys/class/net/eth1/statistics/rx_packets >eth1.txt
    RANKS_PER_HOST=2 across wirelap run links --map nic --op latency --backend ucx --domain eth0,eth1 \
      -o rails.json)" + brief + R"(
    UCX_TLS=self across "${run[@]}" --backend ucx 2>apart.txt)");
  CAPTURE(outcome.out, outcome.err);
  CHECK(outcome.code == 1);
  CHECK_THAT(in_one_line(box.read("same.txt")),
             says("mpi: between hosts through UCX's TCP (tcp/eth0).") &&
                 says("ucx: between hosts through UCX's TCP (tcp/eth0).") &&
                 says("Both took the same path") && !says("The paths") && !says("fell back"));
  CHECK_THAT(in_one_line(box.read("other.txt")),
             says("The paths differ: tcp/eth0 against tcp/eth1.") && !says("same path"));
  CHECK(std::stoi(box.read("eth1.txt")) > 48);
  const json rails = box.read_json("rails.json");
  CHECK(values_at(rails["context"]["ranks"], "/nics/ucx/domain") == std::set<json>{"eth0", "eth1"});
  CHECK(values_at(rails["results"], "/status") == std::set<json>{"ok"});
  CHECK_THAT(box.read("apart.txt"),
             says("UCX's connection to rank 1 (h2) failed") && says("UCX_TLS"));
}

TEST_CASE("ucx over rc conforms, gives the known answers, and names its faults", "[ucx-verbs]") {
  const std::string stack = GENERATE("", "ucx");
  CAPTURE(stack);
  const Sandbox box(std::chrono::minutes(12));
  run_in_guests(box,
                R"script(
    export UCX_NET_DEVICES=all
    ON_H2=UCX_NET_DEVICES=all
    quick=()script" +
                    fewest_steps + R"script()
    one=(--backend ucx --domain rxe0)
    keep all run_pair latency flood --backend ucx --op all --sizes 0,8,20000 "${quick[@]}" --check-counters
    across -x UCX_NET_DEVICES=rxe0:1 $BUILD/tests/rank-tests '[real-ucx]'
    keep mpi across -x UCX_NET_DEVICES=rxe0:1 -x UCX_UD_VERBS_ETH_DGID_CHECK=n)script" +
                    over_ucx + R"script(wirelap run latency \
      --backend mpi,ucx,ofi --op send --sizes 8,20K,100K --mode nonblocking "${quick[@]}"
    UCX_NET_DEVICES=eth0 ON_H2=UCX_NET_DEVICES=eth0 keep tcp run_pair latency --backend ucx --op send --sizes 8 "${quick[@]}"
    on_both tc qdisc add dev eth1 root netem delay 100ms
    keep delay run_pair)script" +
                    crossing_cases + R"script( "${one[@]}"
    on_both tc qdisc change dev eth1 root netem delay 0ms loss 1%
    keep loss run_pair flood "${one[@]}" --op put --sizes 20K --mode nonblocking --samples 4 --iterations 32 \
      --passes 1 --warmup 0
    on_both tc qdisc delete dev eth1 root

    once_saved() { (until grep -qs '"ok"' $1.json; do sleep 0.5; done; "${@:2}") & }
    SECONDS_AT_MOST=90
    long=(latency "${one[@]}" --op send --sizes 1:4K --time 4s --precision 0.0001% --timeout 4s)
    once_saved killed on h2 sh -c 'kill -KILL $(cat /run/pid)'
    ON_H2='echo $$ >/run/pid; exec' keep killed run_pair "${long[@]}"
    limited() {
      ON_H2="ulimit -l $2; setpriv --bounding-set -ipc_lock" keep $1 run_pair flood "${one[@]}" --op send \
        --sizes 8,64M --window 4 --mode nonblocking "${quick[@]}" --iterations 4
    }
    limited refused 8192
    limited large 200000
    once_saved down on h2 ip link set eth1 down
    keep down run_pair "${long[@]}")script",
                stack);
  CHECK(sound_rows(box, "all").size() > 250);
  const json context = box.read_json("all.json")["context"];
  CHECK((context["libraries"]["ucx"] == "UCX 1.13.1") == stack.empty());
  CHECK_THAT(context["backends"]["ucx"].value("route_between_hosts", ""),
             says("RDMA (rc_verbs/rxe"));
  CHECK_THAT(box.read("all.txt"), !says("fell back"));
  CHECK(values_at(sound_rows(box, "mpi"), "/backend") == std::set<json>{"mpi", "ucx", "ofi:verbs"});
  CHECK_THAT(in_one_line(box.read("mpi.txt")),
             says("mpi: between hosts through UCX's RDMA (rc_verbs/rxe0:1).") &&
                 says("Both took the same path"));
  CHECK_THAT(box.read("tcp.txt"),
             says("warning: ucx fell back to UCX's TCP (tcp/eth0) on h1, and leaves its RDMA NICs "
                  "rxe0, rxe1 idle"));
  check_crossings(box.read_json("delay.json")["results"]);
  sound_rows(box, "loss");
  CHECK_THAT(box.read("loss.txt"), says("NICs counted errors or retransmissions: rxe0 on h"));

  CHECK_THAT(box.read("killed.txt"),
             says("wirelap: h2 no longer answers; ") && says("exit code 3"));
  CHECK_THAT(box.read("down.txt"),
             says("wirelap: the link of eth1, rxe0 went down on h2; ") && says("exit code 3"));
  CHECK_THAT(box.read("refused.txt"), says("on h2: UCX cannot lock its buffers") &&
                                          says("`ulimit -l`, which is 8 MiB") &&
                                          says("exit code 1"));
  CHECK_THAT(box.read("large.txt"), says("on h2: ucp_mem_map failed") &&
                                        says("`ulimit -l`, which is 195 MiB") &&
                                        says("exit code 1"));
  for (const std::string name : {"killed", "down", "large"})
    CHECK(box.read_json(name + ".json")["results"][0]["status"] == "ok");
}

}  // namespace wirelap::test
