#include "sharing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "job/devices.hpp"
#include "text/words.hpp"
#include "util/grouped.hpp"

namespace wirelap::ofi::detail {
namespace {

using NicOptions = std::vector<NicOption>;

/// Keeps those that pass, unless none does.
void prefer(NicOptions& options, auto passes) {
  if (std::ranges::any_of(options, passes)) std::erase_if(options, std::not_fn(passes));
}

/// The highest link speed that any host has on a NIC of that network and name. Ranks go by this,
/// so that a NIC which has lost lanes is measured like its fellows, and not avoided.
using RatedSpeeds = std::map<std::pair<std::string, std::string>, std::uint64_t>;

RatedSpeeds rated_speeds(const std::vector<NicOptions>& by_rank) {
  RatedSpeeds speeds;
  for (const NicOptions& options : by_rank) {
    for (const NicOption& option : options) {
      std::uint64_t& speed = speeds[{option.nic.network, option.nic.name}];
      speed = std::max(speed, option.nic.bits_per_second);
    }
  }
  return speeds;
}

void prefer_fastest(NicOptions& options, const RatedSpeeds& rated) {
  const auto speed = [&](const NicOption& own) {
    return rated.at({own.nic.network, own.nic.name});
  };
  const std::uint64_t fastest = speed(std::ranges::max(options, {}, speed));
  prefer(options, [&](const NicOption& option) { return speed(option) == fastest; });
}

/// Gives every rank the order that libfabric has on rank 0, so that ranks of equal local rank come
/// to lie on one network.
void order_as_first(std::vector<NicOptions>& by_rank) {
  const NicOptions first = by_rank.front();
  const auto place = [&](const NicOption& own, auto part) {
    const auto of = [&](const NicOption& option) { return option.nic.*part; };
    return std::ranges::find(first, of(own), of) - first.begin();
  };
  for (NicOptions& options : by_rank) {
    std::ranges::stable_sort(options, {}, [&](const NicOption& own) {
      return std::pair(place(own, &Nic::network), place(own, &Nic::name));
    });
  }
}

/// A bridge for containers has the same address on every host, and leads to no other.
void drop_private_bridges(std::vector<NicOptions>& by_rank, const Placement& placement) {
  std::map<std::string, std::set<int>> hosts_by_address;
  for (std::size_t rank = 0; rank < by_rank.size(); ++rank) {
    for (const NicOption& option : by_rank[rank])
      hosts_by_address[option.ip_address].insert(placement.host_of[rank]);
  }
  for (NicOptions& options : by_rank) {
    prefer(options, [&](const NicOption& option) {
      return option.is_named || option.ip_address.empty() ||
             hosts_by_address[option.ip_address].size() == 1;
    });
  }
}

std::set<std::string> networks_of_all(const std::vector<NicOptions>& by_rank) {
  std::set<std::string> networks;
  for (const NicOption& option : by_rank.front()) networks.insert(option.nic.network);
  for (const NicOptions& options : by_rank) {
    std::erase_if(networks, [&](const std::string& network) {
      return std::ranges::none_of(options, [&](auto& own) { return own.nic.network == network; });
    });
  }
  return networks;
}

/// The one that has most of the fastest NICs.
std::string best_network(NicOptions options, const RatedSpeeds& rated) {
  prefer_fastest(options, rated);
  const auto networks = grouped(options, [](const NicOption& own) { return own.nic.network; });
  return std::ranges::max(networks, {}, &NicOptions::size).front().nic.network;
}

bool any_filters_strictly(const std::vector<NicOptions>& by_rank) {
  return std::ranges::any_of(by_rank, [](const NicOptions& options) {
    return std::ranges::any_of(options, &NicOption::filters_strictly);
  });
}

/// Leaves each rank the NICs that are known to reach those of all other ranks.
void keep_connected(std::vector<NicOptions>& by_rank, bool crosses_networks,
                    const RatedSpeeds& rated) {
  const std::set<std::string> common = networks_of_all(by_rank);
  std::string only;
  for (NicOptions& options : by_rank) {
    prefer(options, [&](const NicOption& own) { return common.contains(own.nic.network); });
    if (crosses_networks && !common.empty()) continue;
    if (only.empty() || common.empty()) only = best_network(options, rated);
    prefer(options, [&](const NicOption& own) { return own.nic.network == only; });
  }
}

std::vector<Nic> assign(const std::vector<NicOptions>& usable, const Placement& placement,
                        bool crosses_networks) {
  std::vector<NicOptions> by_rank = usable;
  const RatedSpeeds rated = rated_speeds(usable);
  keep_connected(by_rank, crosses_networks, rated);
  std::map<std::pair<int, std::string>, int> ranks_on_nic;
  std::vector<Nic> chosen;
  for (std::size_t rank = 0; rank < by_rank.size(); ++rank) {
    const auto users = [&](const NicOption& own) -> int& {
      return ranks_on_nic[{placement.host_of[rank], own.nic.name}];
    };
    NicOptions& options = by_rank[rank];
    const auto named = std::ranges::find_if(usable[rank], &NicOption::is_named);
    if (named != usable[rank].end()) options = {*named};
    prefer_fastest(options, rated);
    const NicOption best = std::ranges::min(options, {}, [&](const NicOption& own) {
      const int distance = own.nic.numa_distance;
      return std::pair(distance > 0 ? distance : distance_between_sockets, users(own));
    });
    ++users(best);
    chosen.push_back(best.nic);
  }
  return chosen;
}

/// What one host has, and what its ranks took.
struct HostNics {
  std::string name;
  std::map<std::string, Nic> used{};
  std::map<std::string, Nic> idle{};
};

std::vector<HostNics> by_host(const std::vector<NicOptions>& usable, std::span<const Nic> chosen,
                              const Placement& placement) {
  std::vector<HostNics> hosts;
  for (const std::string& name : placement.hosts) hosts.push_back({name});
  const auto host_of = [&](std::size_t rank) -> HostNics& {
    return hosts[static_cast<std::size_t>(placement.host_of[rank])];
  };
  for (std::size_t rank = 0; rank < chosen.size(); ++rank)
    host_of(rank).used.emplace(chosen[rank].name, chosen[rank]);
  for (std::size_t rank = 0; rank < chosen.size(); ++rank) {
    for (const NicOption& option : usable[rank]) {
      // One for management is no loss.
      const std::uint64_t speed = option.nic.bits_per_second;
      if ((speed == 0 || 4 * speed >= chosen[rank].bits_per_second) &&
          !host_of(rank).used.contains(option.nic.name))
        host_of(rank).idle.emplace(option.nic.name, option.nic);
    }
  }
  return hosts;
}

/// Adds the first of `cases`, if there is one.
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
    if (chosen[rank].numa_distance < distance_between_sockets) continue;
    cases.push_back(
        fmt::format("rank {} is in another socket than its NIC {}", rank, to_text(chosen[rank])));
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

/// Ranks pair up with those of equal local rank, and a collective joins them all.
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

NicShares share_nics(std::span<const NicOptions> options, const Placement& placement, bool routed) {
  std::vector<NicOptions> usable(options.begin(), options.end());
  order_as_first(usable);
  drop_private_bridges(usable, placement);
  const bool filtered = any_filters_strictly(usable);
  NicShares shares{assign(usable, placement, routed && !filtered), {}};
  const std::vector<Nic>& chosen = shares.by_rank;
  std::vector<std::string>& warnings = shares.warnings;
  warn_of(warnings, distant_nics(chosen), "more rank",
          "bind ranks near the NICs that `wirelap info` lists, or choose others with --domain");
  if (placement.hosts.size() == 1) return shares;

  const std::vector<HostNics> hosts = by_host(usable, chosen, placement);
  const std::string of_filter =
      filtered ? "; with rp_filter at 1, only ranks in one subnet can talk" : "";
  warn_of(warnings, idle_nics(hosts), "more host",
          "for a whole host's bandwidth, bind a rank near each NIC, or list them in --domain" +
              of_filter);
  warn_of(warnings, slower_nics(hosts, std::ranges::max(chosen, {}, &Nic::bits_per_second)),
          "more NIC", "check its cable and port");
  if (!routed) return shares;
  warn_of(warnings, nics_in_one_subnet(hosts), "more NIC",
          "give each its own subnet, or make the hosts route by source address");
  if (!networks_of_all(usable).empty()) {
    warn_of(warnings, crossing_subnets(chosen, placement, filtered), "more rank",
            "Linux sends through the NIC in the target's subnet" + of_filter);
  }
  return shares;
}

}  // namespace wirelap::ofi::detail
