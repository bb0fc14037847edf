// libfabric's real verbs provider, on Soft-RoCE in two guests. Emulation makes a launch slow, so a
// case boots the guests once, and its launches leave their files for the checks.

#include "support/guests.hpp"

namespace wirelap::test {

TEST_CASE("verbs runs every operation and test, with nothing set by hand", "[verbs]") {
  const Sandbox box(std::chrono::minutes(15));
  // Up to 192 bytes are injected, and up to 16K sent eagerly. The largest message has 8M.
  run_in_guests(box, R"script(
    quick=()script" + fewest_steps +
                         R"script()
    keep all run_pair latency flood --op all --sizes 0,192,193,16384,16385 "${quick[@]}" --iterations 2 --check-counters
    keep large run_pair latency --op send,put,get --sizes 8M,8388609 "${quick[@]}"
    keep others run_pair overlap chain datatype bsp stress links --sizes 300000 --max-h 1 --work 100us "${quick[@]}"
    keep model run_pair model --sizes 8:32 "${quick[@]}"
    RANKS_PER_HOST=2 keep three across -n 3 wirelap run latency --backend ofi --op all --sizes 20K "${quick[@]}"
    RANKS_PER_HOST=2 keep teams across wirelap run latency congestion --backend ofi --op allreduce,bcast \
      --groups host,rail --sizes 20K --load-size 1K "${quick[@]}"
    RANKS_PER_HOST=2 keep rails across wirelap run flood --backend ofi --domain rxe0,rxe1 --op send,put,alltoall \
      --groups rail --sizes 20K "${quick[@]}"
    on h2 cat /sys/class/infiniband/rxe1/ports/1/hw_counters/rdma_recvs >rxe1.txt
    across $BUILD/tests/rank-tests '[real-provider]'
    on_both ip address flush dev eth2
    keep no-address run_pair latency --op send --sizes 8 "${quick[@]}")script");
  const json all = sound_rows(box, "all");
  CHECK(all.size() > 400);
  CHECK(values_at(all, "/backend") == std::set<json>{"ofi:verbs"});
  for (const json& row : all) {
    if (row["op"] == "send") CHECK(row["resolved"]["inject"] == (row["bytes"] <= 192));
  }
  const json context = box.read_json("all.json")["context"];
  CHECK(context["counters"] == json::object());
  CHECK(!context["environment"].contains("FI_UNIVERSE_SIZE"));
  for (const json& row : sound_rows(box, "large"))
    CHECK(row["status"] == (row["bytes"] == 8 << 20 ? "ok" : "skipped"));
  CHECK(values_at(sound_rows(box, "others"), "/test").size() == 6);
  CHECK(values_at(sound_rows(box, "model"), "/test") == std::set<json>{"model"});
  CHECK(values_at(sound_rows(box, "three"), "/ranks") == std::set<json>{3});
  CHECK(values_at(sound_rows(box, "teams"), "/params/groups") ==
        std::set<json>{nullptr, "host", "rail"});
  sound_rows(box, "rails");
  CHECK(values_at(box.read_json("rails.json")["context"]["ranks"], "/nics/ofi:verbs/domain") ==
        std::set<json>{"rxe0", "rxe1"});
  CHECK(std::stoi(box.read("rxe1.txt")) > 0);
  sound_rows(box, "no-address");
  CHECK_THAT(box.read("no-address.txt"), says("h1 leaves rxe1 idle, for lack of an IP address"));
}

TEST_CASE("verbs runs beside an Open MPI over libfabric, whose queues it leaves alone", "[verbs]") {
  const Sandbox box(std::chrono::minutes(10));
  run_in_guests(box, R"script(
    over() { across --mca pml cm --mca mtl ofi --mca mtl_ofi_provider_include "$@"; }
    run=(wirelap run latency flood --op send,allreduce --sizes 8,20K)script" +
                         fewest_steps + R"script()
    keep unset over 'tcp;ofi_rxm' "${run[@]}"
    keep set over 'verbs;ofi_rxm' -x FI_UNIVERSE_SIZE=2 "${run[@]}")script");
  const json unset = box.read_json("unset.json")["results"];
  CHECK(values_at(unset, "/backend") == std::set<json>{"mpi", "ofi:verbs"});
  for (const json& row : unset) {
    CHECK(row["status"] == (row["backend"] == "mpi" ? "ok" : "failed"));
    if (row["backend"] != "mpi")
      CHECK_THAT(row["reason"].get<std::string>(), says("export FI_UNIVERSE_SIZE=2 "));
  }
  CHECK(values_at(sound_rows(box, "set"), "/backend") == std::set<json>{"mpi", "ofi:verbs"});
  CHECK_THAT(box.read("set.txt"), says("through mtl ofi"));
}

TEST_CASE(
    "on verbs, a delay shows in each operation as often as it crosses the wire, and loss in "
    "the counters",
    "[verbs]") {
  const Sandbox box(std::chrono::minutes(10));
  box.write("c.toml", R"(launches = 1
[[job]]
name = "pair"
launcher = "mpirun --allow-run-as-root --host h1,h2"
run = "flood --backend ofi --op send,put,get --sizes 20K --mode nonblocking --samples 2 --iterations 16 --passes 1 --warmup 0"
[[limit]]
metric = "bandwidth"
min = "1 B/s"
)");
  run_in_guests(box, R"script(
    on_both tc qdisc add dev eth1 root netem delay 100ms
    keep delay run_pair)script" +
                         crossing_cases + R"script(
    on_both tc qdisc change dev eth1 root netem delay 0ms loss 1%
    wirelap campaign c.toml --output-dir lossy >campaign.txt)script");
  check_crossings(box.read_json("delay.json")["results"]);
  const json lossy = box.read_json("lossy/default/pair/1.json");
  CHECK(values_at(lossy["results"], "/verified") == std::set<json>{true});
  CHECK(lossy["context"]["counters"]["h1"].size() == 1);
  CHECK(lossy["context"]["counters"]["h1"]["rxe0"]["completer_retry_err"] > 0);
  for (const char* scorecard : {"campaign.txt", "lossy/report.html"})
    CHECK_THAT(box.read(scorecard),
               says("PASS") && says("NICs counted errors or retransmissions: rxe0 on h"));
}

TEST_CASE(
    "on verbs, a fault ends the run in time, names its cause and its host, and keeps the rows",
    "[verbs]") {
  const Sandbox box(std::chrono::minutes(10));
  run_in_guests(box, R"script(
    once_saved() { (until grep -qs '"ok"' $1.json; do sleep 0.5; done; "${@:2}") & }
    SECONDS_AT_MOST=90
    long=(latency --op send --sizes 1:4K --time 8s --precision 0.0001% --timeout 4s)
    once_saved killed on h2 sh -c 'kill -KILL $(cat /run/pid)'
    ON_H2='echo $$ >/run/pid; exec' keep killed run_pair "${long[@]}"
    limited() {
      ON_H2="ulimit -l $2; setpriv --bounding-set -ipc_lock" keep $1 run_pair flood --op send --sizes 8,8M --window 4 \
        --mode nonblocking --timeout 4s)script" +
                         fewest_steps + R"script( --iterations 4
    }
    limited refused 64
    limited stalled 20000
    limited large 42000
    once_saved down on h2 ip link set eth1 down
    keep down run_pair "${long[@]}")script");
  CHECK_THAT(box.read("killed.txt"),
             says("wirelap: h2 no longer answers; ") && says("exit code 3"));
  CHECK_THAT(box.read("down.txt"),
             says("wirelap: the link of eth1, rxe0 went down on h2; ") && says("exit code 3"));
  CHECK_THAT(box.read("refused.txt"), says("h2") && says("`ulimit -l`, which is 64 KiB"));
  CHECK_THAT(box.read("stalled.txt"), says("`ulimit -l` is 19.5 MiB on h2") && says("exit code 3"));
  CHECK_THAT(box.read("large.txt"), says("on h2: fi_mr_reg failed") &&
                                        says("`ulimit -l`, which is 41 MiB") &&
                                        says("exit code 1"));
  for (const std::string name : {"killed", "down", "large"})
    CHECK(box.read_json(name + ".json")["results"][0]["status"] == "ok");
}

}  // namespace wirelap::test
