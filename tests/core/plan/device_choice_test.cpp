#include "plan/device_choice.hpp"

#include <set>
#include <wirelap/plan/common_axes.hpp>

#include "support/catch.hpp"
#include "support/sim.hpp"

namespace wirelap::test {

TEST_CASE("ranks come to near devices of their own, however a launcher deals them to sockets") {
  for (const int sockets : {1, 2, 4}) {
    for (const int each : {1, 2, 3, 4}) {
      for (const bool in_turn : {false, true}) {
        CAPTURE(sockets, each, in_turn);
        std::set<int> taken;
        for (int rank = 0; rank < sockets * each; ++rank) {
          const int socket = in_turn ? rank % sockets : rank / each;
          std::vector<DeviceInfo> visible;
          for (int index = 0; index < sockets * each; ++index)
            visible.push_back({.index = index, .numa_distance = index / each == socket ? 10 : 32});
          const int own = nearest_device(visible, static_cast<std::size_t>(rank));
          CHECK(own / each == socket);
          taken.insert(own);
        }
        CHECK(std::ssize(taken) == sockets * each);
      }
    }
  }
}

TEST_CASE("a kind of memory has one spelling in results") {
  const auto stored = [](const char* text) { return MemoryKinds::parse(text).stored().text(); };
  CHECK(stored("cuda:cuda") == "cuda");
  CHECK(stored("CUDA: Host") == "cuda:host");
  CHECK_THROWS_WITH(stored("cuda:"), says("unknown value ''"));
  CHECK_THROWS_WITH(stored("cuda:host:host"), says("more than"));
  CHECK_THROWS_WITH(stored("gpu"), says("rocm"));
}

TEST_CASE("a back end that knows only host memory measures nothing under a device's name") {
  const auto rows = sim::measure(
      2, {}, "latency",
      briefly({{"op", "send"}, {"sizes", "8"}, {"mode", "blocking"}, {"memory", "host,rocm"}}));
  REQUIRE(rows.size() == 2);
  CHECK(rows[0].status == Status::ok);
  CHECK(rows[1].status == Status::skipped);
  CHECK(rows[1].metrics.empty());
}

}  // namespace wirelap::test
