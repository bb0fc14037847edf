#include "nic_warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/words.hpp"
#include "job/distances.hpp"

namespace wirelap::ofi::detail {
namespace {

/// What one host has, and what its ranks took.
struct HostNics {
  std::string name;
  std::map<std::string, Nic> used{};
  std::map<std::string, Nic> idle{};
};

std::vector<HostNics> by_host(std::span<const std::vector<NicOption>> usable,
                              std::span<const Nic> chosen, const Placement& placement) {
  std::vector<HostNics> hosts;
  for (const std::string& name : placement.hosts) hosts.push_back({name});
  const auto host_of = [&](std::size_t rank) -> HostNics& {
    return hosts[static_cast<std::size_t>(placement.host_of[rank])];
  };
  for (std::size_t rank = 0; rank < chosen.size(); ++rank)
    host_of(rank).used.emplace(chosen[rank].name, chosen[rank]);
  for (std::size_t rank = 0; rank < chosen.size(); ++rank) {
    for (const NicOption& option : usable[rank]) {
      // A NIC of under a quarter of the speed is for management, and does not count as idle.
      const std::uint64_t speed = option.nic.bits_per_second;
      if ((speed == 0 || 4 * speed >= chosen[rank].bits_per_second) &&
          !host_of(rank).used.contains(option.nic.name))
        host_of(rank).idle.emplace(option.nic.name, option.nic);
    }
  }
  return hosts;
}

/// Adds one warning, which quotes the first of `cases` and counts the rest, unless there are none.
void warn_of(std::vector<std::string>& warnings, const std::vector<std::string>& cases,
             std::string_view unit, std::string_view remedy) {
  if (cases.empty()) return;
  const std::string more =
      cases.size() > 1 ? fmt::format(", and likewise {}", counted(cases.size() - 1, unit)) : "";
  warnings.push_back(fmt::format("{}{}; {}", cases.front(), more, remedy));
}

std::vector<std::string> idle_nics(std::span<const HostNics> hosts) {
  std::vector<std::string> cases;
  for (const HostNics& host : hosts) {
    std::vector<std::string> idle;
    for (const auto& [name, nic] : host.idle) idle.push_back(to_text(nic));
    if (idle.empty()) continue;
    cases.push_back(fmt::format("{} uses {} of {} NICs and leaves {} idle", host.name,
                                host.used.size(), host.used.size() + idle.size(), abridged(idle)));
  }
  return cases;
}

std::vector<std::string> distant_nics(std::span<const Nic> chosen) {
  std::vector<std::string> cases;
  for (std::size_t rank = 0; rank < chosen.size(); ++rank) {
    const bool from_device = chosen[rank].device_distance == DeviceDistance::other_socket;
    if (!from_device && chosen[rank].numa_distance < distance_between_sockets) continue;
    cases.push_back(fmt::format("rank {}{} is in another socket than its NIC {}", rank,
                                from_device ? "'s device" : "", to_text(chosen[rank])));
  }
  return cases;
}

std::vector<std::string> slower_nics(std::span<const HostNics> hosts, const Nic& fastest) {
  std::vector<std::string> cases;
  for (const HostNics& host : hosts) {
    for (const auto& [name, nic] : host.used) {
      if (nic.bits_per_second == 0 || nic.bits_per_second == fastest.bits_per_second) continue;
      cases.push_back(fmt::format("{} on {} has a slower link than {}", to_text(nic), host.name,
                                  to_text(fastest)));
    }
  }
  return cases;
}

std::vector<std::string> nics_in_one_subnet(std::span<const HostNics> hosts) {
  std::vector<std::string> cases;
  for (const HostNics& host : hosts) {
    std::map<std::string, std::string> first_in;
    for (const auto& [name, nic] : host.used) {
      const auto [first, is_new] = first_in.try_emplace(nic.network, name);
      if (is_new) continue;
      cases.push_back(fmt::format("{} and {} on {} share a subnet, and may both send through one",
                                  first->second, name, host.name));
    }
  }
  return cases;
}

/// Lists the ranks that are in another subnet than the first rank of their local rank, with which
/// they pair up. With `among_all`, each is compared with rank 0, as a collective joins them all.
std::vector<std::string> crossing_subnets(std::span<const Nic> chosen, const Placement& placement,
                                          bool among_all) {
  std::vector<std::string> cases;
  std::vector<std::size_t> ranks_so_far(placement.hosts.size());
  std::map<std::size_t, std::size_t> first_with_local_rank;
  for (std::size_t rank = 0; rank < chosen.size(); ++rank) {
    const std::size_t local = ranks_so_far[static_cast<std::size_t>(placement.host_of[rank])]++;
    const std::size_t other =
        first_with_local_rank.try_emplace(among_all ? 0 : local, rank).first->second;
    if (chosen[rank].network != chosen[other].network)
      cases.push_back(fmt::format("rank {} is in another subnet than rank {}", rank, other));
  }
  return cases;
}

}  // namespace

std::vector<std::string> nic_warnings(std::span<const std::vector<NicOption>> usable,
                                      std::span<const Nic> chosen, const Placement& placement,
                                      Routing routing) {
  std::vector<std::string> warnings;
  warn_of(warnings, distant_nics(chosen), "more rank",
          "bind ranks near the NICs that `wirelap info` lists, or choose others with --domain");
  if (placement.hosts.size() == 1) return warnings;

  const std::vector<HostNics> hosts = by_host(usable, chosen, placement);
  const std::string of_filter =
      routing.filtered ? "; with rp_filter at 1, only ranks in one subnet can talk" : "";
  warn_of(warnings, idle_nics(hosts), "more host",
          "for a whole host's bandwidth, bind a rank near each NIC, or list them in --domain" +
              of_filter);
  warn_of(warnings, slower_nics(hosts, std::ranges::max(chosen, {}, &Nic::bits_per_second)),
          "more NIC", "check its cable and port");
  if (!routing.routed) return warnings;
  warn_of(warnings, nics_in_one_subnet(hosts), "more NIC",
          "give each its own subnet, or make the hosts route by source address");
  if (routing.has_common_network) {
    warn_of(warnings, crossing_subnets(chosen, placement, routing.filtered), "more rank",
            "Linux sends through the NIC in the target's subnet" + of_filter);
  }
  return warnings;
}

}  // namespace wirelap::ofi::detail
