#include "sharing.hpp"

#include "base/words.hpp"
#include "support/ranks.hpp"

namespace wirelap::test {
namespace {

using ofi::detail::NicOption;
using NicOptions = std::vector<NicOption>;

NicOption nic(std::string name, std::string network, std::uint64_t gigabits, int distance = 0) {
  return {{std::move(name), std::move(network), "", gigabits * 1'000'000'000, distance}};
}

struct Shared {
  std::string names;
  std::string warnings;
};

/// Shares out NICs on two hosts, a and b. `options_of(host, local rank)` returns a rank's NICs.
Shared share(int ranks_per_host, bool routed,
             const std::function<NicOptions(int, int)>& options_of) {
  Placement placement;
  placement.hosts = {"a", "b"};
  std::vector<NicOptions> options;
  for (int rank = 0; rank < 2 * ranks_per_host; ++rank) {
    placement.host_of.push_back(rank / ranks_per_host);
    options.push_back(options_of(rank / ranks_per_host, rank % ranks_per_host));
  }
  const auto shares = ofi::detail::share_nics(options, placement, routed);
  std::string names;
  for (const Nic& own : shares.by_rank) names += own.name;
  return {names, join(shares.warnings, "\n")};
}

}  // namespace

TEST_CASE("ranks take the nearest NICs, and share equal ones in turn", "[two]") {
  const auto two_sockets = [](int socket) {
    const int first = socket == 0 ? 10 : 32;
    const int second = socket == 0 ? 32 : 10;
    return NicOptions{nic("0", "ib", 200, first), nic("1", "ib", 200, first),
                      nic("2", "ib", 200, second), nic("3", "ib", 200, second)};
  };
  const Shared in_blocks = share(6, false, [&](int, int local) { return two_sockets(local / 3); });
  CHECK(in_blocks.names == "010232010232");
  CHECK(in_blocks.warnings == "");
  CHECK(share(4, false, [&](int, int local) { return two_sockets(local % 2); }).names ==
        "02130213");

  const Shared one_socket = share(4, false, [&](int, int) { return two_sockets(0); });
  CHECK(one_socket.names == "01010101");
  CHECK_THAT(one_socket.warnings, says("a uses 2 of 4 NICs and leaves 2 (200 Gbit/s") &&
                                      says("1 more host") && !says("another socket"));
  const Shared far = share(
      1, false, [](int host, int) { return NicOptions{nic("0", "ib", 200, host == 1 ? 21 : 12)}; });
  CHECK_THAT(far.warnings,
             says("rank 1 is in another socket than its NIC 0 (200 Gbit/s, NUMA distance 21);"));
}

TEST_CASE("no rank is given a NIC that may not reach the others", "[two]") {
  const auto rails = [](int, int) { return NicOptions{nic("0", "x", 100), nic("1", "y", 100)}; };
  CHECK(share(2, true, rails).names == "0101");
  CHECK(share(2, true, rails).warnings == "");
  CHECK(share(2, false, rails).names == "0000");
  // libfabric's order on rank 0 counts for all.
  CHECK(share(2, true, [&](int host, int local) {
          NicOptions options = rails(host, local);
          if (host == 0) std::swap(options[0], options[1]);
          return options;
        }).names == "1010");
  CHECK_THAT(share(1, true,
                   [&](int host, int local) {
                     NicOptions options = rails(host, local);
                     options[static_cast<std::size_t>(host)].is_named = true;
                     return options;
                   })
                 .warnings,
             says("rank 1 is in another subnet than rank 0; Linux sends"));
  const Shared filtered = share(2, true, [&](int host, int local) {
    NicOptions options = rails(host, local);
    options[1].filters_strictly = host == 1;
    return options;
  });
  CHECK(filtered.names == "0000");
  CHECK_THAT(filtered.warnings, says("rp_filter"));

  CHECK(share(2, true, [](int host, int) {
          NicOptions options{nic("d", "172.17.0.0/16", 10), nic("e", "lan", 10)};
          options[0].ip_address = "172.17.0.1";
          options[1].ip_address = std::to_string(host);
          return options;
        }).names == "eeee");
  // Host b has lost its fast NIC.
  const Shared lost = share(1, true, [](int host, int) {
    return host == 0 ? NicOptions{nic("f", "x", 100), nic("m", "lan", 1)}
                     : NicOptions{nic("m", "lan", 1)};
  });
  CHECK(lost.names == "mm");
  CHECK_THAT(lost.warnings, says("a uses 1 of 2 NICs and leaves f (100 Gbit/s) idle;"));
  // Each rack has subnets of its own.
  CHECK(share(2, true, [](int host, int) {
          return NicOptions{nic("m", "lan" + std::to_string(host), 1),
                            nic("f", "x" + std::to_string(host), 100)};
        }).names == "ffff");
}

TEST_CASE("a NIC for management is left alone, and one that has lost lanes is told of", "[two]") {
  const Shared sound =
      share(2, true, [](int, int) { return NicOptions{nic("m", "lan", 1), nic("f", "x", 100)}; });
  CHECK(sound.names == "ffff");
  CHECK(sound.warnings == "");
  const auto pair = [](int host, int) {
    return NicOptions{nic("0", "ib", host == 1 ? 50 : 200), nic("1", "ib", 200)};
  };
  const Shared degraded = share(2, false, pair);
  CHECK(degraded.names == "0101");
  CHECK_THAT(degraded.warnings, says("0 (50 Gbit/s) on b has a slower link than 0 (200 Gbit/s)"));
  CHECK_THAT(
      share(1, false, [](int, int) { return NicOptions{nic("u", "x", 0), nic("e", "y", 25)}; })
          .warnings,
      says("leaves u idle"));
  CHECK_THAT(share(2, true, [&](int, int) { return pair(0, 0); }).warnings,
             says("0 and 1 on a share a subnet"));
}

}  // namespace wirelap::test
