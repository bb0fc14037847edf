// What UCX prints of an endpoint on NICs that no test host has, in the layouts of its two engines.

#include "lanes.hpp"

#include <wirelap/results/facts.hpp>

#include "support/catch.hpp"

namespace wirelap::test {
namespace {

using ucx::detail::EndpointInfo;

const std::string two_rails = R"(#
#   lane[0]: 14:rc_mlx5/mlx5_0:1.0 md[5]   -> md[5]/ib/sysdev[255] rma_bw#0 amo#0 am am_bw#0
#   lane[1]: 19:rc_mlx5/mlx5_1:1.0 md[6]   -> md[6]/ib/sysdev[255] rma_bw#1
#   lane[2]:  3:tcp/ib0.8001.0 md[1]       -> md[1]/tcp/sysdev[255] wireup{ud_mlx5/mlx5_0:1}
#   lane[3]:  9:cuda_ipc/cuda.0 md[3]      -> md[3]/cuda_ipc/sysdev[255] rma_bw#2
)";

}  // namespace

TEST_CASE("the first engine's thresholds and roles give the routes", "[two]") {
  const EndpointInfo info(two_rails + R"(#
#       tag_send: 0..<egr/short>..2039..<egr/bcopy>..2276..<egr/zcopy>..20480..<rndv>..(inf)
#   tag_send_nbr: 0..<egr/short>..2039..<egr/bcopy>..(inf)
#         put[0]: 0..<short>..2013..<bcopy>..16384..<zcopy>..(inf)
)");
  CHECK(info.messages() ==
        "RDMA (rc_mlx5/mlx5_0:1, from 20K bytes rc_mlx5/mlx5_0:1 and perhaps rc_mlx5/mlx5_1:1)");
  CHECK(info.messages(true) == "RDMA (rc_mlx5/mlx5_0:1)");
  CHECK(info.any() == "RDMA or GPU copies (rc_mlx5/mlx5_0:1 or rc_mlx5/mlx5_1:1 or cuda_ipc/cuda)");
  CHECK(info.access_lane(false, false) == "rc_mlx5/mlx5_0:1");
  CHECK(EndpointInfo(two_rails + "#  tag_send: 0..<rndv>..(inf)").messages() ==
        "RDMA (rc_mlx5/mlx5_0:1 and perhaps rc_mlx5/mlx5_1:1)");
}

TEST_CASE("within a host that has a NIC, the first engine's puts take shared memory", "[two]") {
  const EndpointInfo info(R"(#
#   lane[0]: 14:rc_mlx5/mlx5_0:1.0 md[5]   -> md[5]/ib/sysdev[255] rma_bw#1 amo#0
#   lane[1]:  2:sysv/memory.0 md[2]        -> md[2]/sysv/sysdev[255] amo#1 am am_bw#0
#   lane[2]:  4:cma/memory.0 md[4]         -> md[4]/cma/sysdev[255] rma_bw#0
#       tag_send: 0..<egr/short>..93..<egr/bcopy>..8256..<rndv>..(inf)
#         put[0]: 0..<short>..2013..<bcopy>..16384..<zcopy>..(inf)
#         put[1]: 0..<short>..4294967296..<bcopy>..(inf)
)");
  CHECK(info.access_lane(false, true) == "sysv/memory");
  CHECK(info.access_lane(false, false) == "rc_mlx5/mlx5_0:1");
  CHECK(info.access_lane(true, true) == "rc_mlx5/mlx5_0:1");
  CHECK(info.messages() ==
        "shared memory and RDMA (sysv/memory, from 8256 bytes cma/memory and perhaps "
        "rc_mlx5/mlx5_0:1)");
}

TEST_CASE("the second engine's tables give the routes, and those of other sends do not", "[two]") {
  const EndpointInfo info(two_rails + R"(#
# | 0x55c3 inter-node cfg#1 | tagged message by ucp_tag_send*(multi) from host memory |
# |   0..inf | eager short | tcp/eth0 |
# | 0x55c3 inter-node cfg#1 | tagged message by ucp_tag_send* from host memory |
# |        0 | (?) rendezvous no data fetch | |
# |    1..99 | eager short | rc_mlx5/mlx5_0:1/path0 |
# | 100..16383 | eager zero-copy copy-out | rc_mlx5/mlx5_0:1 50% on path0 and 50% on path1 |
# | 16K..inf | (?) rendezvous | 34% on rc_mlx5/mlx5_0:1/path0, 33% on rc_mlx5/mlx5_0:1/path1 and 33% on tcp/eth0 |
# | tagged message by ucp_tag_send* from cuda/GPU0 |
# |   0..inf | rendezvous | cuda_ipc/cuda |
)");
  CHECK(info.messages() ==
        "RDMA and TCP (rc_mlx5/mlx5_0:1, from 16K bytes rc_mlx5/mlx5_0:1 and tcp/eth0)");
  CHECK(info.messages(true) == "");
}

TEST_CASE("a text that tells no lane gives no route", "[two]") {
  for (const char* text : {"", "# lane[0]: x", "# tag_send: 0..<rndv>", "| 0..inf | a | b |"}) {
    CHECK(EndpointInfo(text).messages() == "");
    CHECK(EndpointInfo(text).any() == "");
  }
}

TEST_CASE("a row takes the lanes of its size, and a collective those of all its messages",
          "[two]") {
  const std::string route = "shared memory (a/x, from 8K bytes b/x and c/x, from 1M bytes d/x)";
  const auto at = [&](std::uint64_t bytes, const std::string& text, const Fields& resolved = {}) {
    return lanes_taken(text, {.bytes = bytes, .ranks = 4}, resolved);
  };
  CHECK(at(8191, route) == "a/x");
  CHECK(at(8192, route) == "b/x and c/x");
  CHECK(at(1 << 30, route) == "d/x");
  CHECK(at(8, "TCP (t/y) | " + route) == "a/x | t/y");
  CHECK(at(2047, route, {{facts::algorithm.name, "portable"}}) == "a/x");
  CHECK(at(2048, route, {{facts::algorithm.name, "portable"}}) == "a/x, from 8K bytes b/x and c/x");
  for (const char* spoilt : {"", "TCP", "TCP (a/x, b/x)", "TCP (a/x, from many bytes b/x)"})
    CHECK(at(8, spoilt) == "");
  CHECK(is_same_path("a/x", "a/x") == true);
  CHECK(is_same_path("a/x", "a/x and b/x") == false);
  CHECK(is_same_path("a/x or b/x", "t/y") == false);
  CHECK(is_same_path("a/x or b/x", "b/x") == std::nullopt);
  CHECK(is_same_path("a/x or b/x", "a/x or b/x") == std::nullopt);
  CHECK(is_same_path("", "") == std::nullopt);
}

}  // namespace wirelap::test
