#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <wirelap/job/together.hpp>
#include <wirelap/ofi/backend.hpp>
#include <wirelap/ofi/transport.hpp>

#include "job/host.hpp"
#include "job/require_same.hpp"
#include "nics.hpp"
#include "ranking.hpp"
#include "survey.hpp"
#include "text/words.hpp"
#include "universe.hpp"

namespace wirelap::ofi {
namespace {

using detail::Provider;
using detail::Quirk;

constexpr const char* mismatch_remedy = "check --backend and FI_PROVIDER on every host";

/// One provider, as a run has asked for it.
struct Candidate {
  detail::ProviderNics nics;
  std::string variant;                   ///< What follows "ofi:" in `--backend`.
  std::vector<std::string> domains;      ///< Of `--domain`.
  std::vector<std::string> passed_over;  ///< The others that plain `ofi` could have meant.
  int ranks = 0;
};

std::vector<std::string> warnings_for(const Candidate& candidate, const Provider& provider) {
  std::vector<std::string> warnings;
  if (candidate.variant.empty() && provider.runs_over_sockets()) {
    warnings.push_back(fmt::format(
        "ofi fell back to the socket provider {}; if the hosts have a faster fabric, see `wirelap "
        "info` and name its provider with --backend",
        provider.name));
  }
  if (const auto* row =
          find_quirk(provider.name, Quirk::slow_for_old_programs, detail::api_version());
      row != nullptr && fi_version() >= row->fixed_in)
    warnings.emplace_back(row->reason);
  if (const auto warning = universe_warning(provider, candidate.ranks))
    warnings.push_back(*warning);
  return warnings;
}

/// What the results say of a job on `nics`, beyond what the endpoint knows.
Fields facts_of(const Candidate& candidate, std::span<const Nic> nics) {
  Fields facts;
  for (const auto& [key, part] : {std::pair{"domain", &Nic::name}, {"pci", &Nic::pci}}) {
    std::set<std::string> distinct;
    for (const Nic& nic : nics) distinct.insert(nic.*part);
    distinct.erase("");
    if (!distinct.empty()) facts[key] = join(std::vector(distinct.begin(), distinct.end()), ",");
  }
  if (!candidate.passed_over.empty()) facts["passed_over"] = join(candidate.passed_over);
  return facts;
}

/// This rank is on the NIC of `provider`, and the whole job on `nics`.
BackendChoice choice_on(const Candidate& candidate, const Provider& provider,
                        std::span<const Nic> nics) {
  BackendChoice choice{
      .name = "ofi:" + (candidate.variant.empty() ? provider.core() : candidate.variant),
      .isolated = provider.has(Quirk::runs_threads),
      .warnings = warnings_for(candidate, provider)};
  choice.limits = [provider](Needs needs) { return negotiate(provider, needs).limits; };
  choice.open = [provider, facts = facts_of(candidate, nics)](Job& job, Needs needs) {
    detail::EndpointConfig config;
    together(job, [&] { config = negotiate(provider, needs); });
    config.facts = facts;
    // Limits decide windows and algorithms, so every rank takes the smallest that any has.
    for (std::size_t* limit : {&config.limits.message, &config.limits.in_flight,
                               &config.limits.pieces, &config.limits.remote_put}) {
      constexpr std::size_t exact_in_a_double = std::size_t{1} << 52;
      *limit = static_cast<std::size_t>(
          -job.max(-static_cast<double>(std::min(*limit, exact_in_a_double))));
    }
    if (provider.runs_over_sockets()) allow_connections(2 * static_cast<std::size_t>(job.size()));
    return std::make_unique<BackendOf<Transport>>(job, std::move(config));
  };
  return choice;
}

const Provider& on_domain(const Candidate& candidate, const std::string& domain) {
  return *std::ranges::find(candidate.nics, domain, &Provider::domain);
}

BackendChoice settled(Job& job, const Candidate& candidate) {
  // "ofi:net" is "net" on one rank and "net;ofi_rxm" on another, if FI_PROVIDER hides the one.
  require_same(job, candidate.nics.front().name, "libfabric provider", mismatch_remedy);
  detail::NicShares shares = agree_on_nics(job, candidate.nics, candidate.domains);
  const Provider& own =
      on_domain(candidate, shares.by_rank[static_cast<std::size_t>(job.rank())].name);
  require_same(job, fi_tostr(&own.address_format, FI_TYPE_ADDR_FORMAT), "kind of address",
               "choose NICs of one kind with --domain");
  BackendChoice choice = choice_on(candidate, own, shares.by_rank);
  std::ranges::move(shares.warnings, std::back_inserter(choice.warnings));
  if (job.any(own.reaches_other_hosts)) choice.nics = std::move(shares.by_rank);
  return choice;
}

std::vector<BackendChoice> find_choices(const std::string& variant, const Settings& settings,
                                        const Placement& placement) {
  detail::expect_ranks_late(placement.ranks());
  std::vector<std::string> domains;
  // Shared memory has no NIC to pick, so it may stand beside a provider that has.
  if (settings.has(axes::domain) && !has_quirk(variant, Quirk::has_no_nic))
    domains = split(settings.value(axes::domain), ',');
  const auto providers = detail::candidates(variant, domains, placement.hosts.size() <= 1);
  std::vector<BackendChoice> found;
  for (const detail::ProviderNics& nics : providers) {
    Candidate candidate{nics, variant, domains, {}, placement.ranks()};
    for (const detail::ProviderNics& other : providers) {
      if (variant.empty() && other.front().core() != nics.front().core())
        add_once(candidate.passed_over, other.front().core());
    }
    const Provider& first = domains.empty() ? nics.front() : on_domain(candidate, domains.front());
    BackendChoice choice =
        choice_on(candidate, first, std::array{Nic{first.domain, "", first.pci}});
    choice.settle = [candidate](Job& job) { return settled(job, candidate); };
    if (std::ranges::count(found, choice.name, &BackendChoice::name) == 0)
      found.push_back(std::move(choice));
  }
  return found;
}

std::string path_of(const Traffic& traffic) {
  const std::string provider = text_of(traffic.backend, "provider", "unknown");
  if (has_quirk(provider, Quirk::stays_on_its_host)) return "shared memory";
  const std::string domain = abridged(split(text_of(traffic.backend, "domain", "unknown"), ','));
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
                             .survey = detail::survey,
                             .axes = {axes::domain},
                             .find = find_choices,
                             .mismatch_remedy = mismatch_remedy,
                             .tuning_prefixes = {"FI_", "OFI_", "UCX_", "PSM2_", "PSM3_"},
                             .path = path_of,
                             .title = "raw libfabric",
                             .expect_ranks = detail::expect_ranks});
}

}  // namespace wirelap::ofi
