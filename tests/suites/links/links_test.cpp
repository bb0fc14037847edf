#include <set>
#include <wirelap/suites/tests/links/test.hpp>

#include "base/words.hpp"
#include "job/host.hpp"
#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {
namespace {

using namespace std::chrono_literals;

std::string link_verdict(const std::vector<Row>& rows) {
  return sim::findings("links", rows).at(0);
}

}  // namespace

TEST_CASE("links measures every pair of hosts once, and each direction apart") {
  const int hosts = GENERATE(2, 3, 4, 7);
  const auto rows = sim::measure(2 * hosts, {.bytes_per_ns = 1, .ranks_per_host = 2}, "links",
                                 briefly({{"sizes", "1000"}, {"mode", "blocking"}}));
  CHECK(faults_of(rows) == "");
  std::set<std::string> keys;
  for (const Row& row : rows) keys.insert(row.key.text());
  std::vector<Row> unfinished = rows;
  for (Row& row : unfinished) row.resolved.erase("slow");
  CHECK_THAT(link_verdict(unfinished), says("no verdict"));
  CHECK(std::ssize(rows) == hosts * (hosts - 1) * 3 / 2);
  CHECK(keys.size() == rows.size());
  CHECK(value(only(rows, {"latency", "from=host0", "to=host1"}), "time") == exactly(1008e-9));
  CHECK(only(rows, {"bandwidth", "from=host1", "to=host0"}).samples.size() == 2);
}

TEST_CASE("links tells a slow host from a slow link, and from a crowd") {
  const auto verdict = [](sim::Model model) {
    model.bytes_per_ns = 1;
    model.ranks_per_host = 1;
    return link_verdict(sim::measure(5, model, "links", briefly({{"sizes", "10K"}})));
  };
  CHECK(verdict({}) == "On sim: no link stands out.");
  CHECK(verdict({.slowness = [](int from, int) { return from == 3 ? 2.0 : 1.0; }}) ==
        "On sim: slow host host3.");
  CHECK_THAT(
      verdict({.slowness = [](int from, int to) { return from == 4 && to == 1 ? 1.9 : 1.0; }}),
      says("slow link host4 to host1 (1.9 times the best)") && !says("slow host"));
  // Link 1 to 4 is slow in its round, and as fast as any when it is measured again alone.
  int messages = 0;
  CHECK(verdict({.slowness = [&](int from, int to) {
          return from == 1 && to == 4 && ++messages < 40 ? 50.0 : 1.0;
        }}) == "On sim: no link stands out.");
}

TEST_CASE("links with --rounds gives every host so many peers, and still names a slow one") {
  const auto counts =
      GENERATE(std::pair{10, 1}, std::pair{9, 1}, std::pair{11, 2}, std::pair{12, 3});
  const int hosts = counts.first;
  const int rounds = counts.second;
  sim::Model model{.bytes_per_ns = 1, .ranks_per_host = 1};
  const auto measure = [&](const char* seed) {
    return sim::measure(hosts, model, "links",
                        briefly({{"op", "bandwidth"},
                                 {"sizes", "10K"},
                                 {"mode", "blocking"},
                                 {"rounds", std::to_string(rounds)},
                                 {"seed", seed}}));
  };
  const auto peers_in = [](const std::vector<Row>& rows) {
    std::map<std::string, std::set<std::string>> peers;
    for (const Row& row : rows)
      peers[text_of(row.key.params, "from")].insert(text_of(row.key.params, "to"));
    return peers;
  };
  const std::vector<Row> sound = measure("1");
  CHECK(link_verdict(sound) == "On sim: no link stands out.");
  CHECK(std::ssize(peers_in(sound)) == hosts);
  for (const auto& [host, peers] : peers_in(sound)) {
    CHECK(std::ssize(peers) >= rounds);
    CHECK(std::ssize(peers) <= rounds + hosts % 2);
  }
  CHECK(peers_in(sound) == peers_in(measure("1")));
  CHECK(peers_in(sound) != peers_in(measure("2")));
  for (const int slow : {0, 3, 4, hosts - 1}) {
    CAPTURE(hosts, rounds);
    model.slowness = [=](int from, int) { return from == slow ? 2.0 : 1.0; };
    CHECK(link_verdict(measure("1")) == "On sim: slow host host" + std::to_string(slow) + ".");
  }
}

TEST_CASE("links with --rounds blames no sound host that has met only slow ones") {
  for (int second = 1; second < 10; ++second) {
    const sim::Model model{
        .bytes_per_ns = 1,
        .slowness = [=](int from, int) { return from == 0 || from == second ? 2.0 : 1.0; },
        .ranks_per_host = 1};
    const auto rows = sim::measure(
        10, model, "links",
        briefly({{"op", "bandwidth"}, {"sizes", "10K"}, {"mode", "blocking"}, {"rounds", "2"}}));
    CHECK(link_verdict(rows) ==
          "On sim: slow host host0; slow host host" + std::to_string(second) + ".");
    CHECK(text_of(rows.front().resolved, "rounds") == "2");
  }
}

TEST_CASE("whatever the timings, links has the same rows but for those that it marks as found") {
  const auto rows_of = [](bool found, sim::Model model) {
    model.bytes_per_ns = 1;
    model.ranks_per_host = 1;
    std::set<std::string> keys;
    for (const Row& row : sim::measure(
             8, model, "links", briefly({{"sizes", "10K"}, {"mode", "blocking"}, {"rounds", "1"}})))
      if (facts::found.is_in(row.resolved) == found) keys.insert(row.key.text());
    return keys;
  };
  const sim::Model slow{.slowness = [](int from, int) { return from == 3 ? 3.0 : 1.0; }};
  CHECK(rows_of(true, {}).empty());
  CHECK(!rows_of(true, slow).empty());
  CHECK(rows_of(false, slow) == rows_of(false, {}));

  // Host 3 spoils its data for all but its partner in the round, so only trials fail.
  sim::Model spoiling = slow;
  spoiling.tamper = [partner = -1](int from, int to, std::span<std::byte> data) mutable {
    if (from != 3 || data.empty()) return;
    if (partner < 0) partner = to;
    if (to != partner) data[0] ^= std::byte{1};
  };
  CHECK(rows_of(true, spoiling) != rows_of(true, slow));
  CHECK(rows_of(false, spoiling) == rows_of(false, {}));
}

TEST_CASE("links maps each rail of NICs, and names a slow one") {
  // Each host has three ranks and two NICs. The last host's ranks take the NICs in the other order.
  sim::Model model{.bytes_per_ns = 1, .ranks_per_host = 3};
  model.nic_of = [](int rank) { return (rank % 3 == 1) == (rank < 6) ? "ib1" : "ib0"; };
  const auto map = [&](int hosts, const char* what = "nic") {
    return sim::measure(3 * hosts, model, "links",
                        briefly({{"sizes", "10K"}, {"map", what}, {"mode", "blocking"}}));
  };
  const std::vector<Row> sound = map(3);
  CHECK(sound.size() == 2 * 3 * 3);
  CHECK(text_of(only(sound, {"latency", "from=host0/ib1", "to=host2/ib1"}).resolved, "pairs") ==
        "1:6");
  CHECK(link_verdict(sound) == "On sim: no link stands out.");

  model.slowness = [](int from, int) { return from == 4 ? 2.0 : 1.0; };
  CHECK(link_verdict(map(3)) == "On sim: slow NIC host1/ib1.");
  CHECK(link_verdict(sim::measure(18, model, "links",
                                  briefly({{"op", "bandwidth"},
                                           {"sizes", "10K"},
                                           {"map", "nic"},
                                           {"mode", "blocking"},
                                           {"rounds", "1"}}))) == "On sim: slow NIC host1/ib1.");
  CHECK_THAT(link_verdict(map(2)),
             says("slow link host1/ib1 to host0/ib1 (") && says("a third host"));
  CHECK_THAT(join(texts_of(map(3, "host").front().warnings)), says("--map nic has them all"));
  CHECK_THAT(map(1).front().reason, says("needs two hosts"));
  model.nic_of = nullptr;
  CHECK_THAT(map(2).front().reason, says("sim does not tell which NIC"));
}

TEST_CASE("where ranks share cores, links still names a slow link") {
  const auto verdict = [](double slowness) {
    const auto one_link = [=](int from, int to) { return from == 2 && to == 1 ? slowness : 1.0; };
    return link_verdict(sim::measure(4, {.bytes_per_ns = 1, .slowness = one_link, .one_core = true},
                                     "links", briefly({{"sizes", "100K"}, {"op", "bandwidth"}})));
  };
  CHECK(verdict(2) == "On sim: slow link 2 to 1 (2.0 times the best).");
  CHECK(verdict(1.3) == "On sim: slow link 2 to 1 (1.3 times the best).");
  CHECK(verdict(1.15) == "On sim: no link stands out.");
}

TEST_CASE("where ranks share cores, a trial binds its ends, and a round does not") {
  const std::vector<int> cores = usable_cores();
  std::map<std::pair<int, int>, std::set<std::size_t>> cores_in_use;
  sim::Model model{.bytes_per_ns = 1, .one_core = true};
  model.slowness = [](int from, int to) { return from == 2 && to == 1 ? 2.0 : 1.0; };
  model.tamper = [&](int from, int to, std::span<std::byte> data) {
    if (data.size() > 8) cores_in_use[{from, to}].insert(usable_cores().size());
  };
  sim::measure(4, model, "links", briefly({{"sizes", "100K"}, {"op", "bandwidth"}}));
  CHECK(cores_in_use[{2, 1}] == std::set<std::size_t>{1, cores.size()});
  CHECK(usable_cores() == cores);
}

TEST_CASE("where ranks share cores, links blames no link for a slow start of each batch") {
  // Between ranks 1 and 2, the first round trips after each barrier take twice as long.
  int messages = 0;
  sim::Model model{.one_core = true};
  model.tamper = [&](int from, int to, std::span<std::byte> data) {
    if (from * to == 2) messages = data.empty() ? 0 : messages + 1;
  };
  model.slowness = [&](int from, int to) { return from * to == 2 && messages < 10 ? 2.0 : 1.0; };
  // So little time leaves a round's batches as short as the clock allows.
  const auto rows =
      sim::measure(4, model, "links", {{"op", "latency"}, {"time", "1ms"}, {"samples", "2"}});
  CHECK(only(rows, {"from=1", "to=2", "nonblocking"}).resolved.at("alone") == Value(true));
  CHECK(link_verdict(rows) == "On sim: no link stands out.");

  const auto hurried = sim::measure(4, model, "links", {{"op", "latency"}, {"iterations", "4"}});
  CHECK_THAT(only(hurried, {"from=1", "to=2", "nonblocking"}).warnings.back(),
             says("leave out --iterations"));
}

TEST_CASE("links blames no link for a slow spell that also hits the sound pair beside it") {
  // Link 2 to 1 is slow in its round. Once it is measured again, every link is slow.
  int rounds_over = 0;
  bool spell = false;
  sim::Model model{.bytes_per_ns = 1};
  model.tamper = [&](int from, int to, std::span<std::byte> data) {
    if (data.empty()) return;
    if (from == 2 && to == 1 && !spell) ++rounds_over;
    spell = (from == 2 && to == 1) || rounds_over > 1;
  };
  model.slowness = [&](int, int) { return spell ? 3.0 : 1.0; };
  const auto rows = sim::measure(
      3, model, "links",
      briefly({{"sizes", "100K"}, {"op", "bandwidth"}, {"mode", "blocking"}, {"passes", "1"}}));
  const Row& suspect = only(rows, {"from=2", "to=1"});
  CHECK(suspect.resolved.at("alone") == Value(true));
  CHECK(value(suspect, "time") > 2.5 * value(only(rows, {"from=0", "to=1"}), "time"));
  CHECK(link_verdict(rows) == "On sim: no link stands out.");
}

TEST_CASE("links blames no link for a sound pair that is lucky beside it") {
  // Link 2 to 1 is slow in its round only. From then on, one other link is twice as fast as any.
  const int lucky = GENERATE(range(0, 16));
  bool round_began = false;
  bool round_over = false;
  sim::Model model{.bytes_per_ns = 1};
  model.tamper = [&](int from, int to, std::span<std::byte> data) {
    if (data.empty()) return;
    round_began |= from == 2 && to == 1;
    round_over |= round_began && from + to != 3;
  };
  model.slowness = [&](int from, int to) {
    if (round_over) return 4 * from + to == lucky ? 1.0 : 2.0;
    return from == 2 && to == 1 ? 4.0 : 2.0;
  };
  const auto rows = sim::measure(
      4, model, "links",
      briefly({{"sizes", "100K"}, {"op", "bandwidth"}, {"mode", "blocking"}, {"passes", "1"}}));
  CAPTURE(lucky);
  CHECK(only(rows, {"from=2", "to=1"}).resolved.at("alone") == Value(true));
  CHECK(link_verdict(rows) == "On sim: no link stands out.");
}

TEST_CASE("a link is slow by its middle trial, unless another finds it sound") {
  const auto judged = [](const std::vector<double>& factors) {
    auto rows = sim::measure(4, {}, "links", briefly({{"op", "latency"}, {"mode", "blocking"}}));
    for (Row& row : rows) row.metrics.erase("vs_best");
    for (const double factor : factors) {
      Row trial = rows.front();
      trial.resolved["alone"] = true;
      trial.metrics["vs_best"] = {.value = factor};
      rows.push_back(std::move(trial));
    }
    standard_tests().find_test("links")->conclude(rows);
    CHECK(rows.size() == 6);
    return std::pair(value(rows.front(), "vs_best"), text_of(rows.front().resolved, "slow"));
  };
  CHECK(judged({2.1, 1.15, 2}) == std::pair(2.0, std::string("true")));
  CHECK(judged({1.15, 1.18, 2}) == std::pair(1.18, std::string("false")));
  CHECK(judged({2, 2.1, 1.05}) == std::pair(2.0, std::string("false")));
}

TEST_CASE("a stall of the sound pair hides no slow link, and the suspect's stalls make none") {
  const auto verdict = [](Interval suspects_time, Interval ratio) {
    auto rows = sim::measure(4, {.bytes_per_ns = 1}, "links",
                             briefly({{"sizes", "100K"}, {"op", "bandwidth"}}));
    Row trial = only(rows, {"from=2", "to=1"});
    trial.resolved["alone"] = true;
    Metric& time = trial.metrics.at("time");
    time.ci = {suspects_time.low * time.value.value(), suspects_time.high * time.value.value()};
    trial.metrics["vs_best"] = {.value = 2, .ci = ratio};
    rows.insert(rows.end(), 3, trial);
    standard_tests().find_test("links")->conclude(rows);
    return link_verdict(rows);
  };
  CHECK_THAT(verdict({0.99, 1.01}, {0.7, 2.1}), says("slow link 2 to 1"));
  CHECK_THAT(verdict({0.5, 1.5}, {1.9, 2.1}), says("slow link 2 to 1"));
  CHECK_THAT(verdict({0.5, 1.5}, {1, 3}), says("no link stands out"));
}

TEST_CASE("links compares two ranks on one processor only with others that share one") {
  const auto suspects = [](bool bound_together) {
    auto rows = sim::measure(4, {}, "links", briefly({{"op", "latency"}, {"mode", "blocking"}}));
    for (Row& row : rows) {
      const std::string pair = text_of(row.resolved, "pairs");
      if (pair != "0:2" && pair != "1:3") continue;
      row.metrics.at("time").value = 5e-6;
      if (bound_together) row.resolved["one_core"] = true;
    }
    return standard_tests().find_test("links")->follow_up(rows);
  };
  std::set<std::pair<int, int>> pairs;
  for (const auto& trial : detail::links_test::trials_in(suspects(false))) {
    CHECK((trial.backend == "sim" && trial.op == "latency" && trial.bytes == 8));
    CHECK((trial.map == LinkMap::host && !trial.memory.has_device()));
    for (const auto& [origin, target] : trial.suspects) pairs.emplace(origin, target);
  }
  CHECK(pairs == std::set<std::pair<int, int>>{{0, 2}, {1, 3}});
  CHECK(suspects(true) == "");
}

TEST_CASE("links finds one slow link among 256 ranks", "[large]") {
  const auto rows = sim::measure(
      256, {.slowness = [](int a, int b) { return a + b == 217 && a * b == 17 * 200 ? 3.0 : 1.0; }},
      "links",
      briefly({{"op", "latency"},
               {"mode", "blocking"},
               {"samples", "1"},
               {"iterations", "1"},
               {"no-verify", ""}}));
  CHECK(rows.size() == 256 * 255 / 2);
  CHECK(link_verdict(rows) == "On sim: slow link 17 to 200 (3.0 times the best).");
}

}  // namespace wirelap::test
