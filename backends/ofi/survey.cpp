#include "survey.hpp"

#include <fmt/format.h>

#include <wirelap/text/units.hpp>

#include "base/words.hpp"
#include "job/distances.hpp"
#include "job/driver.hpp"
#include "nics.hpp"
#include "ranking.hpp"

namespace wirelap::ofi::detail {
namespace {

/// The GPUs nearest to the provider's NIC, as in "; nearest to cuda device 0, 1 (same PCI switch)".
std::string nearest_gpus(const Provider& provider) {
  std::string text;
  for (const MemoryKind kind : {MemoryKind::cuda, MemoryKind::rocm}) {
    std::map<DeviceDistance, std::vector<std::string>> by_distance;
    for (const DeviceInfo& device : visible_devices(kind))
      by_distance[nic_of(provider, device.pci).device_distance].push_back(
          std::to_string(device.index));
    by_distance.erase(DeviceDistance::unknown);
    if (by_distance.empty()) continue;
    const auto& [distance, nearest] = *by_distance.begin();
    text += fmt::format("; nearest to {} device {} ({})", name_of_kind(kind), join(nearest),
                        to_text(distance));
  }
  return text;
}

}  // namespace

std::vector<std::string> survey() {
  constexpr const char* layout = "{:<16} {:>7} {:>6} {:>11}  {:<18} {:<8} {:<5} {}";
  std::vector<std::string> lines{fmt::format(layout, "provider", "inject", "queue", "max message",
                                             "put completion", "atomics", "HMEM", "domains")};
  std::vector<std::string> nics;
  for (const ProviderNics& all : ranked_providers(false)) {
    std::vector<std::string> domains;
    for (const Provider& provider : all) {
      if (std::ranges::count(domains, provider.domain) > 0) continue;
      domains.push_back(provider.domain);
      if (!provider.reaches_other_hosts) continue;
      Nic nic = nic_of(provider);
      nic.numa_distance = 0;  // Left out, since it depends on where a rank is bound.
      const std::string cpus = cpus_near(provider.pci, provider.device);
      add_once(nics,
               fmt::format("NIC {}: network {}{}{}{}", to_text(nic), nic.network,
                           cpus.empty() ? "" : "; near processors " + cpus, nearest_gpus(provider),
                           provider.link_is_down ? "; its link is DOWN" : ""));
    }
    const Provider& first = all.front();
    const EndpointConfig config = negotiate(first, {.rma = true});
    const std::size_t message = config.limits.message;
    lines.push_back(fmt::format(
        layout, first.name, config.inject_size, config.limits.in_flight,
        message >> 60 != 0 ? "any" : format_memory(static_cast<double>(message)),
        config.limits.without_rma.empty() ? config.remote_put.name() : "no RMA",
        negotiate(first, {.rma = true, .atomics = true}).limits.without_atomics.empty() ? "yes"
                                                                                        : "no",
        request_info(first, {.caps = FI_HMEM}) ? "yes" : "no", join(domains)));
  }
  lines.emplace_back(
      "Plain `ofi` takes the first of these that all ranks have, and that reaches them all. HMEM: "
      "it offers to take device memory, which also needs a libfabric that was built for the GPU.");
  lines.insert(lines.end(), nics.begin(), nics.end());
  return lines;
}

}  // namespace wirelap::ofi::detail
