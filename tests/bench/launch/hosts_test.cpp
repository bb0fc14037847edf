#include "support/hosts.hpp"

namespace wirelap::test {
namespace {

/// Checks that every row of the results of `links` was verified, and that the rows from `from` to
/// `to` on the shaped link stay below its 100 Mbit/s. No load on the machine can make them faster.
void check_shaped_link(const json& rows, const std::string& from, const std::string& to,
                       std::size_t backends) {
  std::size_t shaped = 0;
  for (const json& row : rows) {
    CAPTURE(row["op"], row["backend"], row["params"]);
    CHECK(row["verified"] == true);
    if (row["op"] == "bandwidth" && row["params"]["from"] == from && row["params"]["to"] == to) {
      ++shaped;
      CHECK(row["metrics"]["bandwidth"]["value"].get<double>() < 15e6);
    }
  }
  CHECK(shaped == backends);
}

// A batch is 16 times as long as the burst that a shaper lets through.
const std::string brief_links =
    " --mode nonblocking --sizes 256K --iterations 4 --samples 2 --passes 1 --strict -o r.json";

}  // namespace

TEST_CASE("both back ends run over TCP between hosts", "[hosts]") {
  const Sandbox box;
  const int hosts = GENERATE(2, 4);
  const Outcome outcome = among_hosts(
      box, hosts,
      "across --mca osc pt2pt wirelap run latency flood overlap --op send,put,get,allreduce "
      "--sizes 8,100000 --work 10us --samples 2 --passes 1 --iterations 2 --strict -o r.json");
  CAPTURE(outcome.err);
  REQUIRE(outcome.code == 0);
  CHECK_THAT(outcome.out, says(std::to_string(hosts) + " hosts") && says("one-sided osc pt2pt") &&
                              says("fell back to the socket provider") && says("Data verified in"));
  const json results = box.read_json("r.json");
  CHECK(results["context"]["backends"]["ofi:tcp"]["domain"] == "eth0");
  CHECK(results["results"][0]["resolved"]["across_hosts"] == true);
}

TEST_CASE("groups and random partners follow the hosts", "[hosts]") {
  const Sandbox box;
  const Outcome outcome = among_hosts(
      box, 2,
      "RANKS_PER_HOST=2 across wirelap run latency stress --op allreduce,exchange --groups "
      "host,rail "
      "--partners random-pairs --patterns 3 --sizes 8 --mode nonblocking --strict -o r.json" +
          brief);
  CAPTURE(outcome.err);
  REQUIRE(outcome.code == 0);
  CHECK_THAT(outcome.out, says("within each host through") && says("Data verified in"));
  const json results = box.read_json("r.json");
  for (const json& row : results["results"]) {
    const bool by_host = row["params"].value("groups", "") == "host";
    CHECK(row["resolved"]["across_hosts"] == !by_host);
    if (by_host)
      CHECK_THAT(row["resolved"]["slowest_group"].get<std::string>(), says("h1") || says("h2"));
    for (const char* within_host : {"0:1", "1:0", "2:3", "3:2"})
      CHECK(occurrences(row["resolved"].value("drawn", ""), within_host) == 0);
  }
}

TEST_CASE("between hosts, what cannot work says why, and the rest goes on", "[hosts]") {
  const Sandbox box;
  const Outcome window = among_hosts(
      box, 2, "across --mca osc ^pt2pt,ucx wirelap run latency --op put,send --sizes 8" + brief);
  CHECK(window.code == 1);
  CHECK_THAT(window.out, says("MPI_Win_allocate failed: MPI_ERR_WIN") && says("pt2pt") &&
                             says("6 ok, 0 skipped, 2 failed"));
  const Outcome shm = among_hosts(box, 2, "across wirelap run --backend ofi:shm");
  CHECK(shm.code == 2);
  CHECK(occurrences(shm.err, "reaches only one") == 1);
}

TEST_CASE("a partition ends the job, and keeps the finished rows", "[hosts]") {
  const Sandbox box;
  const auto [backend, launched] =
      GENERATE(std::pair<std::string, bool>{"mpi", true}, std::pair<std::string, bool>{"ofi", true},
               std::pair<std::string, bool>{"ofi", false});
  const std::string run =
      "wirelap run latency --op send --sizes 1:4K --time 1s --precision 0.0001% --timeout 1s -o "
      "r.json --backend " +
      backend;
  // mpirun waits for its own lost daemon for as long as TCP keeps trying, whatever the ranks do.
  const Outcome outcome = among_hosts(
      box, 2,
      "for host in h1 h2; do on $host sysctl -q net.ipv4.tcp_retries2=4; done\n"
      "(until grep -qs '\"ok\"' r.json; do sleep 0.1; done; cut_off h2) &\n" +
          (launched ? "across " + run
                    : "on h2 wirelap run --connect 10.77.0.1:7411 & on h1 " + run +
                          " --listen 10.77.0.1:7411") +
          " || code=$?\n"
          "for _ in $(seq 300); do [[ -z $(ip netns pids h2) ]] && break; sleep 0.1; done\n"
          "echo \"left: $(ip netns pids h1; ip netns pids h2).\"; exit $code");
  CAPTURE(backend, launched, outcome.err);
  CHECK((launched ? outcome.code != 0 : outcome.code == 3));
  CHECK_THAT(outcome.err, says("wirelap: h2 no longer answers; timeout: rank 0 (h1)") &&
                              says("latency send " + backend) && says("waiting for rank 1 (h2)"));
  CHECK_THAT(outcome.out, says("left: ."));
  CHECK(!box.read_json("r.json")["results"].empty());
}

TEST_CASE("the first message names the host that is lost, whoever waits for whom", "[hosts]") {
  const auto [fault, finding] = GENERATE(table<std::string, std::string>(
      {{"cut_off h3; NIC=eth1 cut_off h3", "h3 no longer answers; "},
       {"NIC=eth1 cut_off h3", "h3 no longer answers on eth1; "},
       {"NIC=eth1 cut_off h1", "h1 is cut off from all other hosts on eth1; "}}));
  const Sandbox box;
  const Outcome outcome = among_hosts(box, 4,
                                      "add_nic 1; on h1 sysctl -q net.ipv4.tcp_retries2=4\n"
                                      "(until grep -qs '\"ok\"' r.json; do sleep 0.1; done; " +
                                          fault +
                                          ") &\n"
                                          "across wirelap run links --backend ofi --domain eth1 "
                                          "--time 2s --timeout 3s -o r.json --bad-hosts bad 2>&1 |"
                                          "  grep -v warning | grep '^wirelap:' | head -n 1");
  CAPTURE(fault);
  // Where a rank of h3 reports first, it finds the same from the other side.
  const std::string from_h3 = "wirelap: h3 is cut off from all other hosts";
  const std::string from_others = "wirelap: h1 no longer answers on eth1";
  CHECK_THAT(outcome.out, says("wirelap: " + finding) ||
                              says(finding.starts_with("h3") ? from_h3 : from_others));
  CHECK(box.read("bad") == finding.substr(0, 2) + "\n");
}

TEST_CASE("a host behind a firewall is not blamed, nor a link that reaches no other host",
          "[hosts]") {
  const Outcome outcome = among_hosts(Sandbox(), 2, R"script(
      on h2 nft 'add table ip wall; add chain ip wall in { type filter hook input priority 0; };
        add rule ip wall in ip protocol udp drop'
      on h1 ip link add vpn up type veth peer name vpn-end
      on h1 sh -c 'ip link set vpn-end up; ip address add 10.77.9.1/24 dev vpn'
      on h2 wirelap run --connect 10.77.0.1:7411 2>/dev/null &
      (until grep -qs '"ok"' r.json; do sleep 0.1; done; on h1 ip link set vpn down; cut_off h2) &
      on h1 wirelap run latency --op send --time 1s --precision 0.0001% --timeout 1s -o r.json --listen 10.77.0.1:7411)script");
  CHECK(outcome.code == 3);
  CHECK_THAT(outcome.err, says("wirelap: timeout: rank 0 (h1)"));
}

TEST_CASE("TCP's retransmissions are recorded and told, and a clean run names nothing", "[hosts]") {
  const Sandbox box;
  const std::string run =
      "across wirelap run flood --op send --sizes 256K --mode nonblocking --check-counters" + brief;
  // TCP also sends again where packets overtake each other, so a clean link must keep their order.
  const Outcome outcome = among_hosts(
      box, 2,
      "keep_order\n" + run + " -o clean.json >clean.txt\nlose h2 2\n" + run + " -o lossy.json");
  CAPTURE(outcome.err);
  CHECK(box.read_json("clean.json")["context"]["counters"] == json::object());
  CHECK_THAT(box.read("clean.txt"), says("Data verified") && !says("NICs counted"));
  CHECK(outcome.code == 1);
  CHECK(box.read_json("lossy.json")["context"]["counters"]["h1"]["eth0"]["tcp_retransmits"] > 0);
  const std::string warning =
      "NICs counted errors or retransmissions: eth0 on h1 (tcp_retransmits +";
  CHECK_THAT(outcome.out,
             says("What looks wrong:\n  " + warning) && says("0 failed. Data verified"));
  box.write("l.toml", "[[limit]]\nmetric = \"bandwidth\"\nmin = \"1 B/s\"\n");
  CHECK_THAT(box.output_of("wirelap check lossy.json --limits l.toml"), says(warning));
  box.output_of("wirelap report lossy.json -o again.json -o page.html");
  CHECK(box.read_json("again.json")["context"]["counters"] ==
        box.read_json("lossy.json")["context"]["counters"]);
  CHECK_THAT(box.read("page.html"), says(warning));
}

TEST_CASE("a slow link is no timeout, on idle and passive ranks either", "[hosts]") {
  const Sandbox box;
  // One batch takes about 7.5 s, and no rank would wait over 5.9 s in silence. The timeout allows
  // for opening an endpoint, which touches 90 MB: a virtual machine can take 0.7 s over that.
  const std::string options =
      " --sizes 100kB --timeout 1.5s --samples 1 --iterations 180 --warmup 0 --no-verify";
  const Outcome outcome = among_hosts(
      box, 3,
      "shape h2 20mbit\n"
      "across wirelap run flood --pairs 1:2 --backend mpi --op send --mode nonblocking --window 4" +
          options +
          "\n"
          "across wirelap run latency --pairs 1:2 --backend ofi --op put --mode blocking" +
          options);
  CAPTURE(outcome.err);
  CHECK(outcome.code == 0);
  CHECK(occurrences(outcome.out, "1 rows: 1 ok") == 2);
}

TEST_CASE("libfabric runs between hosts without MPI", "[hosts]") {
  const Outcome outcome = among_hosts(Sandbox(), 2,
                                      "on h2 wirelap run --connect 10.77.0.1:7411 &\n"
                                      "on h1 wirelap run --listen 10.77.0.1:7411 --sizes 8" +
                                          brief + "\nwait $!");
  CHECK(outcome.code == 0);
  CHECK_THAT(outcome.out, says("2 ranks on 2 hosts") && says("ofi:tcp") && says("12 ok"));
}

TEST_CASE("each rank takes the nearest NIC, which the results record", "[hosts]") {
  const Sandbox box;
  const Outcome outcome = among_hosts(box, 2,
                                      "add_nic 1; RANKS_PER_HOST=2\n"
                                      "run() { across $2 wirelap run flood --backend ofi --op "
                                      "send,alltoall --sizes 64K --quiet -o $1.json \"${@:3}\"" +
                                          brief +
                                          " 2>$1.txt; }\n"
                                          R"script(
      on h2 tc -s qdisc add dev eth1 root pfifo
      run plain ''
      on h2 tc -s qdisc show dev eth1 | awk '/Sent/ { print ($2 > 1e6 ? "eth1 carried data" : $2) }'
      sockets="env HWLOC_XMLFILE=$SOURCE/tests/support/two_sockets.xml HWLOC_THISSYSTEM=1"
      run near "$sockets" --cpus 0,1
      run far "$sockets" --cpus 0,1 --domain eth0
      on h2 sysctl -q net.ipv4.conf.all.rp_filter=1
      run filtered ''
      run crossed '' --domain eth0,eth1 --timeout 2s || true)script");
  CAPTURE(outcome.err);
  REQUIRE(outcome.code == 0);
  const auto of_ranks = [&](const std::string& run, const char* key) {
    const json results = box.read_json(run + ".json");
    json values;
    for (const json& rank : results["context"]["ranks"])
      values.push_back(rank["nics"]["ofi:tcp"][key]);
    return values;
  };
  const json plain = of_ranks("plain", "domain");
  CHECK(plain[0] != plain[1]);
  CHECK(plain == json{plain[0], plain[1], plain[0], plain[1]});
  CHECK(of_ranks("plain", "bits_per_second")[3] == 10'000'000'000);
  CHECK(outcome.out == "eth1 carried data\n");
  CHECK_THAT(box.read("plain.txt"), !says("NIC"));
  CHECK(of_ranks("near", "domain") == json{"eth1", "eth0", "eth1", "eth0"});
  CHECK(of_ranks("far", "numa_distance") == json{32, 10, 32, 10});
  CHECK_THAT(box.read("far.txt"), says("rank 0 is in another socket than its NIC eth0") &&
                                      says("h1 uses 1 of 2 NICs and leaves eth1"));
  CHECK(of_ranks("filtered", "domain") == json{plain[0], plain[0], plain[0], plain[0]});
  CHECK_THAT(box.read("filtered.txt"), says("rp_filter"));
  CHECK_THAT(box.read("crossed.txt"), says("rp_filter") && says("timeout") && says("several NICs"));

  box.output_of("wirelap report far.json -o again.json -o page.html");
  CHECK(box.read_json("again.json")["context"]["ranks"] ==
        box.read_json("far.json")["context"]["ranks"]);
  CHECK(occurrences(box.read("page.html"), "ofi:tcp on eth0 (10 Gbit/s, NUMA distance 32)") == 2);
}

// Whether `links` then names the slow part depends on the other links' times. The simulator tests
// that, and `./dev bench nics suspects` counts it on these hosts.
TEST_CASE("links measures between NICs on the wire that it names", "[hosts]") {
  const Sandbox box;
  const Outcome outcome = among_hosts(box, 3,
                                      "add_nic 1; NIC=eth1 shape h2 100mbit\nRANKS_PER_HOST=2 "
                                      "across wirelap run links --map nic --op bandwidth" +
                                          brief_links);
  CAPTURE(outcome.out, outcome.err);
  REQUIRE(outcome.code == 0);
  const json rows = box.read_json("r.json")["results"];
  CHECK(rows.size() == 2 * 6);  // Two rails, each with both directions of three pairs.
  for (const char* to : {"h1/eth1", "h3/eth1"}) check_shaped_link(rows, "h2/eth1", to, 1);
}

TEST_CASE("links measures each pair of hosts in the direction that it names", "[hosts]") {
  const Sandbox box;
  const Outcome outcome =
      among_hosts(box, 4, "shape h2 100mbit h4\nacross wirelap run links" + brief_links);
  CAPTURE(outcome.out, outcome.err);
  REQUIRE(outcome.code == 0);
  const json rows = box.read_json("r.json")["results"];
  CHECK(rows.size() == 2 * (6 + 12));  // On two back ends, six latencies and twelve bandwidths.
  check_shaped_link(rows, "h2", "h4", 2);
}

}  // namespace wirelap::test
