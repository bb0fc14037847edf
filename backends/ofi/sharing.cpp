#include "sharing.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/grouped.hpp"
#include "job/distances.hpp"
#include "nic_warnings.hpp"

namespace wirelap::ofi::detail {
namespace {

using NicOptions = std::vector<NicOption>;

/// Keeps the options that pass, unless none does.
void prefer(NicOptions& options, auto passes) {
  if (std::ranges::any_of(options, passes)) std::erase_if(options, std::not_fn(passes));
}

/// The highest link speed that any host has on a NIC of that network and name. Ranks choose by this
/// speed, so that a NIC which has lost lanes is measured like the others, and not avoided.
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

/// Drops NICs whose address several hosts have, such as a container bridge: they reach no other
/// host.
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

/// The network that has most of the fastest NICs.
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
      return std::tuple(own.nic.device_distance, distance > 0 ? distance : distance_between_sockets,
                        users(own));
    });
    ++users(best);
    chosen.push_back(best.nic);
  }
  return chosen;
}

}  // namespace

NicShares share_nics(std::span<const NicOptions> options, const Placement& placement, bool routed) {
  std::vector<NicOptions> usable(options.begin(), options.end());
  order_as_first(usable);
  drop_private_bridges(usable, placement);
  const bool filtered = any_filters_strictly(usable);
  NicShares shares{assign(usable, placement, routed && !filtered), {}};
  shares.warnings = nic_warnings(usable, shares.by_rank, placement,
                                 {routed, filtered, !networks_of_all(usable).empty()});
  return shares;
}

}  // namespace wirelap::ofi::detail
