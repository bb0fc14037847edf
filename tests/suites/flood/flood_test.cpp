#include "base/words.hpp"
#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

using namespace std::chrono_literals;

TEST_CASE("a synchronous send waits for its receiver's answer") {
  const auto rows = sim::measure(
      2, {.latency = 2us}, "flood",
      briefly({{"op", "send,ssend"}, {"sizes", "8"}, {"iterations", "10"}, {"mode", "blocking"}}));
  // Ten sends take 2 us each, and ten ssends 4 us each. The window's acknowledgement adds 2 us.
  CHECK(value(only(rows, {"send"}), "time") == exactly(22e-6 / 10));
  CHECK(value(only(rows, {"ssend"}), "time") == exactly(42e-6 / 10));
}

TEST_CASE("a flood ends when the data has arrived, and sums over pairs and directions") {
  const sim::Model model{.latency = 2us, .bytes_per_ns = 1};
  Settings::Text options =
      briefly({{"op", "send,put"}, {"sizes", "1000"}, {"window", "10"}, {"iterations", "20"}});
  const auto rows = sim::measure(4, model, "flood", options);
  // A window takes 10 us on the wire, 2 us for the last message, and 2 us for the acknowledgement.
  const Row& send = only(rows, {"send", "nonblocking"});
  CHECK(value(send, "time") == exactly(1.4e-6));
  CHECK(value(send, "pair_bandwidth") == exactly(1000 / 1.4e-6));
  CHECK(value(send, "bandwidth") == exactly(2000 / 1.4e-6));
  CHECK(value(send, "rate") == exactly(2 / 1.4e-6));
  CHECK(value(only(rows, {"put", "nonblocking"}), "time") == exactly(1.2e-6));
  CHECK(value(only(rows, {"put", "blocking"}), "time") == exactly(3e-6));

  options["bidirectional"] = "";
  const auto both_ways = sim::measure(2, model, "flood", options);
  const Row& put = only(both_ways, {"put", "nonblocking"});
  CHECK(value(put, "bandwidth") == exactly(2000 / value(put, "time")));
}

TEST_CASE("no option of flood deadlocks or loses data on a hostile fabric") {
  const Settings::Text option = GENERATE(
      Settings::Text{}, Settings::Text{{"bidirectional", ""}}, Settings::Text{{"window", "all"}},
      Settings::Text{{"window", "1"}}, Settings::Text{{"window", "4"}, {"buffers", "shared"}},
      Settings::Text{{"completion", "local"}}, Settings::Text{{"pairs", "2:1"}},
      Settings::Text{{"persistent", ""}, {"op", "send,exchange"}},
      Settings::Text{
          {"persistent", ""}, {"bidirectional", ""}, {"buffers", "shared"}, {"op", "send"}});
  Settings::Text options = option;
  options.insert({{"op", every_operation}, {"sizes", "0,8,1000"}, {"iterations", "9"}});
  auto rows = sim::measure(3, {.buffers = false, .retries = 0.3, .reorders = true}, "flood",
                           briefly(options));
  drop_skips(rows, {"one way at a time", "equal partitions"});
  CHECK(faults_of(rows) == "");
}

TEST_CASE("the window shrinks to the memory cap and the queues, unless it is all") {
  const auto window = [](Settings::Text options, std::size_t queue) {
    options.insert({{"op", "put"},
                    {"mode", "nonblocking"},
                    {"samples", "1"},
                    {"warmup", "0"},
                    {"no-verify", ""}});
    return text_of(
        only(sim::measure(2, {.limits = {.in_flight = queue}}, "flood", options)).resolved,
        "window");
  };
  CHECK(window({{"sizes", "8"}}, 100) == "64");
  CHECK(window({{"sizes", "8"}}, 16) == "16");
  CHECK(window({{"sizes", "8"}, {"iterations", "5"}}, 16) == "5");
  CHECK(window({{"sizes", "8"}, {"window", "all"}}, 16) == "1000");
  CHECK(window({{"sizes", "24M"}, {"iterations", "3"}}, 100) == "2");
}

TEST_CASE("a flood of collectives keeps a window in flight, and reports its one barrier") {
  const auto rows = sim::measure(
      2, {.latency = 1us}, "flood",
      briefly({{"op", "allreduce"}, {"sizes", "8"}, {"window", "9"}, {"iterations", "9"}}));
  CHECK(value(only(rows, {"blocking"}), "barrier_share") == exactly(0.1));
  CHECK(value(only(rows, {"blocking"}), "time") == exactly(10e-6 / 9));
  CHECK(value(only(rows, {"nonblocking"}), "time") == exactly(2e-6 / 9));
}

TEST_CASE("each window of a list is run, and gives its own time") {
  const auto rows = sim::measure(2, {.latency = 1us}, "flood",
                                 briefly({{"op", "put"},
                                          {"sizes", "8"},
                                          {"mode", "nonblocking"},
                                          {"window", "1,8,all"},
                                          {"iterations", "16"}}));
  CHECK(value(only(rows, {"window=1"}), "time") == exactly(1e-6));
  CHECK(value(only(rows, {"window=8"}), "time") == exactly(1e-6 / 8));
  CHECK(value(only(rows, {"window=all", "iterations=16"}), "time") == exactly(1e-6 / 16));
}

TEST_CASE(
    "in a flood of any collective, a late rank never has more unmatched than its queue holds") {
  // Rank 1's messages are slow, so the others could run ever further ahead of a rank awaiting them.
  const sim::Model model{.slowness = [](int from, int) { return from == 1 ? 9.0 : 1.0; },
                         .limits = {.in_flight = 40},
                         .most_unmatched = 40};
  const int ranks = GENERATE(3, 6);
  const auto rows = sim::measure(
      ranks, model, "flood",
      briefly({{"op", every_collective}, {"sizes", "8"}, {"iterations", "130"}, {"samples", "1"}}));
  CHECK(faults_of(rows) == "");
  // `--window all` may fill only half the queue, which leaves room for the barrier's messages.
  const auto all = [&](int iterations) {
    return faults_of(sim::measure(ranks, model, "flood",
                                  briefly({{"op", "gatherv"},
                                           {"sizes", "8"},
                                           {"window", "all"},
                                           {"iterations", std::to_string(iterations)}})));
  };
  CHECK(all(20 / (ranks - 1)) == "");
  CHECK_THAT(all(20 / (ranks - 1) + 1), says("lower --iterations"));
}

TEST_CASE("a window of all says that it outgrows the queues, and is skipped where that stalls") {
  const auto row_of = [](const char* op, bool takes_backlog) {
    return only(sim::measure(2, {.limits = {.in_flight = 8, .takes_backlog = takes_backlog}},
                             "flood",
                             briefly({{"op", op},
                                      {"sizes", "8"},
                                      {"mode", "nonblocking"},
                                      {"window", "all"},
                                      {"iterations", "9"}})));
  };
  CHECK_THAT(join(texts_of(row_of("exchange", true).warnings)), says("sim takes 8 at a time"));
  CHECK_THAT(row_of("exchange", false).reason, says("stalls with over 8 messages"));
  CHECK(row_of("put", false).status == Status::ok);
}

TEST_CASE(
    "a flood of gathers takes the same time for each at any count, and its window is bounded") {
  const auto row_of = [](const char* iterations, const char* window) {
    return only(sim::measure(3, {.latency = 1us, .limits = {.in_flight = 1024}}, "flood",
                             briefly({{"op", "gather"},
                                      {"sizes", "8"},
                                      {"mode", "blocking"},
                                      {"window", window},
                                      {"iterations", iterations}})));
  };
  // Every 64 sends are followed by a barrier of two rounds, even where the window is smaller.
  for (const Row& row : {row_of("64", "64"), row_of("1280", "64"), row_of("1280", "1")}) {
    CHECK(value(row, "time") == exactly(66e-6 / 64));
    CHECK(value(row, "barrier_share") == exactly(2.0 / 66));
  }
  CHECK(row_of("600", "600").resolved.at("window") == Value(500));
  CHECK_THAT(row_of("600", "all").reason, says("at most 500 portable operations"));
}

TEST_CASE("a window that is cut says so, and why") {
  const auto warnings = [](const char* window, const char* iterations) {
    const auto options = briefly({{"op", "put"},
                                  {"sizes", "8"},
                                  {"mode", "nonblocking"},
                                  {"window", window},
                                  {"iterations", iterations}});
    return join(
        texts_of(only(sim::measure(2, {.limits = {.in_flight = 16}}, "flood", options)).warnings));
  };
  CHECK_THAT(warnings("50", "100"), says("--window 50 runs as 16 on sim, since its queues"));
  CHECK_THAT(warnings("8", "1"), says("--window 8 runs as 1 on sim, since a sample has no more"));
  CHECK_THAT(warnings("16", "100"), !says("--window"));
}

TEST_CASE("a flood's tail is of whole windows, with the acknowledgement that was asked for") {
  const auto row_with = [](const char* acknowledge) {
    return only(sim::measure(2, {.latency = 4us}, "flood",
                             briefly({{"op", "exchange"},
                                      {"sizes", "8"},
                                      {"mode", "nonblocking"},
                                      {"window", "8"},
                                      {"iterations", "80"},
                                      {"tail", ""},
                                      {"acknowledge", acknowledge}})));
  };
  CHECK(value(row_with("false"), "p50") == exactly(4e-6 / 8));
  CHECK(value(row_with("true"), "p50") == exactly(8e-6 / 8));
}

}  // namespace wirelap::test
