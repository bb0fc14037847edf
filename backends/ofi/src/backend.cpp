#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <wirelap/job/together.hpp>
#include <wirelap/ofi/backend.hpp>
#include <wirelap/ofi/transport.hpp>
#include <wirelap/text/units.hpp>

#include "job/host.hpp"
#include "providers.hpp"
#include "text/words.hpp"

namespace wirelap::ofi {
namespace {

using detail::Provider;
using detail::Quirk;

std::string listed(const std::vector<Provider>& providers, auto name_of) {
  std::vector<std::string> names;
  for (const Provider& provider : providers) add_once(names, std::invoke(name_of, provider));
  return names.empty() ? "none" : join(names);
}

/// Keeps the providers that pass. If none does, it throws the text that `complaint` makes.
void narrow(std::vector<Provider>& providers, auto passes, auto complaint) {
  if (std::ranges::none_of(providers, passes)) throw UsageError(complaint());
  std::erase_if(providers, [&](const Provider& provider) { return !passes(provider); });
}

std::vector<Provider> candidates(const std::string& variant, const Settings& settings,
                                 bool one_host) {
  std::vector<Provider> providers = detail::find_providers();
  narrow(
      providers,
      [&](const Provider& p) {
        return variant.empty() || p.name == variant || p.core() == variant;
      },
      [&] {
        const auto filter = environment("FI_PROVIDER");
        return fmt::format(
            "libfabric has no provider{} with reliable tagged messages here; present: {}{}",
            variant.empty() ? "" : " '" + variant + "'", listed(providers, &Provider::core),
            filter ? " (FI_PROVIDER=" + *filter + " hides the others)" : "");
      });
  if (settings.has(axes::domain)) {
    const std::string domain = settings.value(axes::domain);
    // Shared memory has no NIC to pick, so it may stand beside a provider that has.
    narrow(
        providers,
        [&](const Provider& p) {
          return p.domain == domain || has_quirk(variant, Quirk::has_no_nic);
        },
        [&] {
          return fmt::format("--domain: there is no '{}' here; present: {}", domain,
                             listed(providers, &Provider::domain));
        });
  }
  narrow(
      providers, [&](const Provider& p) { return one_host || p.reaches_other_hosts; },
      [&] {
        return fmt::format(
            "the ranks span hosts, and {} reaches only one; choose another --backend",
            listed(providers, &Provider::core));
      });
  // On one host shm leads, and socket providers stay on loopback.
  std::ranges::stable_sort(providers, {}, [&](const Provider& p) {
    const bool preferred = variant.empty() ? p.has(Quirk::first_choice) : p.name == variant;
    const bool sockets = p.has(Quirk::uses_sockets);
    return std::tuple(!preferred, sockets, one_host && sockets && !p.on_loopback(),
                      p.address_format == FI_SOCKADDR_IN6);
  });
  return providers;
}

BackendChoice choice_of(const Provider& provider, const std::string& variant) {
  BackendChoice choice{.name = "ofi:" + (variant.empty() ? provider.core() : variant),
                       .isolated = provider.has(Quirk::runs_threads)};
  if (variant.empty() && provider.has(Quirk::uses_sockets)) {
    choice.warnings.push_back(fmt::format(
        "ofi fell back to the socket provider {}; if the hosts have a faster fabric, see `wirelap "
        "info` and name its provider with --backend",
        provider.name));
  }
  choice.limits = [provider](Needs needs) { return negotiate(provider, needs).limits; };
  choice.open = [provider](Job& job, Needs needs) {
    detail::EndpointConfig config;
    together(job, [&] { config = negotiate(provider, needs); });
    // Limits decide windows and algorithms, so every rank takes the smallest that any has.
    for (std::size_t* limit : {&config.limits.message, &config.limits.in_flight,
                               &config.limits.pieces, &config.limits.remote_put}) {
      constexpr std::size_t exact_in_a_double = std::size_t{1} << 52;
      *limit = static_cast<std::size_t>(
          -job.max(-static_cast<double>(std::min(*limit, exact_in_a_double))));
    }
    return std::make_unique<BackendOf<Transport>>(job, std::move(config));
  };
  return choice;
}

std::vector<BackendChoice> find_choices(const std::string& variant, const Settings& settings,
                                        const Placement& placement) {
  // rxm sizes its queues for 256 peers unless it is told otherwise before it is first used.
  if (placement.ranks() > 256) {
    ::setenv("FI_UNIVERSE_SIZE", std::to_string(placement.ranks()).c_str(), 0);
  }
  std::vector<BackendChoice> found;
  for (const Provider& provider : candidates(variant, settings, placement.hosts.size() <= 1)) {
    BackendChoice choice = choice_of(provider, variant);
    if (std::ranges::count(found, choice.name, &BackendChoice::name) == 0) {
      found.push_back(std::move(choice));
    }
  }
  return found;
}

std::vector<std::string> survey() {
  constexpr const char* layout = "{:<16} {:>7} {:>6} {:>11}  {:<18} {:<8} {}";
  std::vector<std::string> lines{fmt::format(layout, "provider", "inject", "queue", "max message",
                                             "put completion", "atomics", "domains")};
  std::vector<Provider> providers = detail::find_providers();
  while (!providers.empty()) {
    const Provider first = providers.front();
    const auto others = std::ranges::stable_partition(
        providers, [&](const Provider& p) { return p.name == first.name; });
    const detail::EndpointConfig config = negotiate(first, {.rma = true});
    const std::size_t message = config.limits.message;
    lines.push_back(fmt::format(
        layout, first.name, config.inject_size, config.limits.in_flight,
        message >> 60 != 0 ? "any" : format_memory(static_cast<double>(message)),
        config.limits.without_rma.empty() ? config.remote_put.name() : "no RMA",
        negotiate(first, {.rma = true, .atomics = true}).limits.without_atomics.empty() ? "yes"
                                                                                        : "no",
        listed({providers.begin(), others.begin()}, &Provider::domain)));
    providers.erase(providers.begin(), others.begin());
  }
  return lines;
}

std::string path_of(const Traffic& traffic) {
  const std::string provider = text_of(traffic.backend, "provider", "unknown");
  if (has_quirk(provider, Quirk::stays_on_its_host)) return "shared memory";
  const std::string domain = text_of(traffic.backend, "domain", "unknown");
  if (has_quirk(provider, Quirk::uses_sockets))
    return fmt::format("the kernel's sockets ({} on {})", provider, domain);
  return fmt::format("{} on {}{}", provider, domain,
                     traffic.across_hosts ? "" : ", which need not use the network for that");
}

}  // namespace

bool detail::has_nic(const CaseKey& key, const OperationEntry& /*entry*/) {
  return !has_quirk(key.backend.substr(key.backend.find(':') + 1), Quirk::has_no_nic);
}

void add_backend(Registry& registry) {
  registry.add(BackendFamily{.name = "ofi",
                             .version =
                                 [] {
                                   return fmt::format("libfabric {}.{}", FI_MAJOR(fi_version()),
                                                      FI_MINOR(fi_version()));
                                 },
                             .survey = survey,
                             .axes = {axes::domain},
                             .find = find_choices,
                             .mismatch_remedy = "check --backend and FI_PROVIDER on every host",
                             .tuning_prefixes = {"FI_", "OFI_", "UCX_", "PSM2_", "PSM3_"},
                             .path = path_of,
                             .title = "raw libfabric"});
}

}  // namespace wirelap::ofi
