#include <set>

#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

using namespace std::chrono_literals;

TEST_CASE("every shape of a step moves the right data on any number of ranks") {
  const sim::Model hostile{
      .buffers = false, .retries = 0.2, .reorders = true, .orders_sends = true};
  const int ranks = GENERATE(2, 3, 4, 6);
  const auto rows = sim::measure(ranks, hostile, "step",
                                 {{"shape", "halo,halo-corners,sweep,incast"},
                                  {"dims", "1,3"},
                                  {"sizes", "72"},
                                  {"allreduce", "12"},
                                  {"work", "5us"},
                                  {"polls", "2"},
                                  {"samples", "1"},
                                  {"iterations", "1"},
                                  {"warmup", "0"},
                                  {"passes", "1"}});
  CHECK(rows.size() == 2 * 7);
  CHECK(faults_of(rows) == "");
}

TEST_CASE("a blocking halo takes a latency for each face, and a nonblocking one hides them all") {
  const auto rows = sim::measure(2, {.latency = 10us}, "step",
                                 briefly({{"dims", "3"},
                                          {"sizes", "100"},
                                          {"work", "140us"},
                                          {"samples", "6"},
                                          {"passes", "1"},
                                          {"allreduce", "8"}}));
  const Row& blocking = only(rows, {"blocking"});
  const Row& nonblocking = only(rows, {"nonblocking"});
  CHECK(value(blocking, "comm_time") == exactly(70e-6));
  CHECK(value(blocking, "time") == Approx(210e-6).epsilon(1e-4));
  CHECK(value(nonblocking, "time") == Approx(150e-6).epsilon(1e-4));
  CHECK(value(nonblocking, "work_time") == Approx(140e-6).epsilon(1e-4));
  CHECK(value(nonblocking, "wait_time") == Approx(10e-6).epsilon(1e-3));
  CHECK(value(nonblocking, "gain") == Approx(60.0 / 210).epsilon(1e-3));
  CHECK(value(blocking, "overlap") == Approx(0).margin(1e-3));
  CHECK(value(nonblocking, "overlap") == Approx(0.5).epsilon(1e-3));
}

TEST_CASE(
    "a step's traffic moves during its work only if the library is polled, where that is so") {
  const sim::Model polled{.latency = 50us, .progress = sim::Progress::when_polled};
  const auto rows = sim::measure(2, polled, "step",
                                 briefly({{"dims", "1"},
                                          {"sizes", "8"},
                                          {"work", "200us"},
                                          {"polls", "0,1"},
                                          {"mode", "nonblocking"}}));
  CHECK(value(rows.at(0), "time") == Approx(250e-6).epsilon(1e-3));
  CHECK(value(rows.at(1), "time") == Approx(200e-6).epsilon(1e-3));
}

TEST_CASE("a step's communication alone has no polls") {
  const auto rows = sim::measure(
      2, {.poll_cost = 1us}, "step",
      briefly({{"sizes", "8"}, {"work", "50us"}, {"polls", "0,40"}, {"mode", "nonblocking"}}));
  CHECK(value(rows.at(1), "comm_time") == exactly(value(rows.at(0), "comm_time")));
}

TEST_CASE("all of a halo crosses to other ranks, with edges and corners of a cube of doubles") {
  const int ranks = GENERATE(2, 8);
  std::map<std::size_t, std::set<const std::byte*>> buffers;
  sim::Model model;
  model.on_post = [&](int from, Buffer data) {
    if (from == 0) buffers[data.size].insert(data.data);
  };
  model.tamper = [](int from, int to, std::span<std::byte>) { CHECK(from != to); };
  sim::measure(ranks, model, "step",
               {{"shape", "halo-corners"},
                {"dims", "3"},
                {"sizes", "800"},
                {"mode", "blocking"},
                {"work", "1us"},
                {"passes", "1"},
                {"samples", "1"},
                {"iterations", "1"}});
  CHECK(buffers[800].size() == 6);
  CHECK(buffers[80].size() == 12);
  CHECK(buffers[8].size() == 8);
}

TEST_CASE("a wavefront waits for its upstream, and an incast for the root's link") {
  // Two sweeps of four blocks. Each rank starts its own when it has ended the other's last block.
  const auto sweep = sim::measure(
      2, {.latency = 1us}, "step",
      briefly({{"shape", "sweep"}, {"sizes", "8"}, {"work", "80us"}, {"mode", "nonblocking"}}));
  CHECK(value(only(sweep), "time") == Approx(2 * (5 * 10e-6 + 1e-6)).epsilon(1e-3));
  const auto incast = sim::measure(
      5, {.bytes_per_ns = 1}, "step",
      briefly(
          {{"shape", "incast"}, {"sizes", "100000"}, {"work", "1us"}, {"mode", "nonblocking"}}));
  CHECK(value(only(incast), "comm_time") == Approx(400e-6).epsilon(0.02));
}

TEST_CASE("a step notices wrong data in any one transfer, if it checks all") {
  sim::Model model;
  int seen = 0;
  const int spoiled = GENERATE(1, 30, 75);
  model.tamper = [&](int, int, std::span<std::byte> data) {
    if (data.size() == 100 && ++seen == spoiled) data[50] ^= std::byte{1};
  };
  const auto rows =
      sim::measure(2, model, "step",
                   briefly({{"sizes", "100"}, {"mode", "nonblocking"}, {"verify-all", "true"}}));
  CHECK(only(rows).has_wrong_data());
}

}  // namespace wirelap::test
