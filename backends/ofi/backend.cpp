#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <wirelap/job/together.hpp>
#include <wirelap/ofi/backend.hpp>
#include <wirelap/ofi/transport.hpp>

#include "base/words.hpp"
#include "facts.hpp"
#include "job/host.hpp"
#include "job/locked_memory.hpp"
#include "job/require_same.hpp"
#include "nics.hpp"
#include "ranking.hpp"
#include "survey.hpp"
#include "universe.hpp"

namespace wirelap::ofi {
namespace {

using detail::Provider;
using detail::Quirk;

constexpr const char* mismatch_remedy = "check --backend and FI_PROVIDER on every host";

/// One provider, as a run has asked for it.
struct Candidate {
  detail::ProviderNics nics;
  std::string variant;               ///< What follows "ofi:" in `--backend`.
  std::vector<std::string> domains;  ///< The names in `--domain`.
  Provider own{};                    ///< This rank's NIC: a first guess, until `settle`.
  Fields facts{};                    ///< Facts that the endpoint cannot know, such as all NICs.
};

std::vector<std::string> warnings_for(const Candidate& candidate, int ranks) {
  const Provider& provider = candidate.own;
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
  if (const auto warning = universe_warning(provider, ranks)) warnings.push_back(*warning);
  return warnings;
}

void take_nic(Candidate& candidate, const std::string& name) {
  candidate.own = *std::ranges::find(candidate.nics, name, &Provider::domain);
}

/// Records the distinct names and PCI addresses of the job's NICs in `facts`.
void record_nics(std::span<const Nic> all, Fields& facts) {
  for (const auto& [key, part] : {std::pair{facts::domain.name, &Nic::name}, {"pci", &Nic::pci}}) {
    std::set<std::string> distinct;
    for (const Nic& nic : all) distinct.insert(nic.*part);
    distinct.erase("");
    if (!distinct.empty()) facts[key] = join(std::vector(distinct.begin(), distinct.end()), ",");
  }
}

void settle(Job& job, Candidate& candidate, BackendChoice& choice) {
  // "ofi:net" is "net" on one rank and "net;ofi_rxm" on another, if FI_PROVIDER differs.
  require_same(job, candidate.own.name, "libfabric provider", mismatch_remedy);
  if (candidate.own.has(Quirk::locks_memory)) allow_locked_memory(job);
  if (const auto* row = find_quirk(candidate.own.name, Quirk::picks_its_own_nic)) {
    facts::domain.set(candidate.facts, "unknown");
    if (job.any(!candidate.domains.empty()))
      choice.warnings.push_back(fmt::format("--domain is ignored, since {}", row->reason));
    return;
  }
  detail::NicShares shares = agree_on_nics(job, candidate.nics, candidate.domains);
  take_nic(candidate, shares.by_rank[static_cast<std::size_t>(job.rank())].name);
  record_nics(shares.by_rank, candidate.facts);
  if (std::ranges::count(shares.by_rank, candidate.own.domain, &Nic::name) < job.size())
    job.add_timeout_advice(
        "The ranks are on several NICs; if those are not joined, choose with --domain");
  require_same(job, fi_tostr(&candidate.own.address_format, FI_TYPE_ADDR_FORMAT), "kind of address",
               "choose NICs of one kind with --domain");
  if (candidate.own.address_format == FI_SOCKADDR_IB) {
    choice.warnings.push_back(fmt::format(
        "{} may fail to connect NICs that have no IP address; give each an address, as with IPoIB",
        candidate.own.name));
  }
  std::ranges::move(shares.warnings, std::back_inserter(choice.warnings));
  choice.may_use_nics = job.any(candidate.own.reaches_other_hosts);
  if (choice.may_use_nics) choice.nics = std::move(shares.by_rank);
}

std::unique_ptr<Backend> open_backend(Job& job, const Candidate& candidate, Needs needs) {
  detail::EndpointConfig config;
  together(job, [&] { config = negotiate(candidate.own, needs); });
  config.facts = candidate.facts;
  // Limits decide windows and algorithms, so every rank takes the smallest that any has.
  for (std::size_t* limit : {&config.limits.message, &config.limits.in_flight,
                             &config.limits.pieces, &config.limits.remote_put}) {
    constexpr std::size_t exact_in_a_double = std::size_t{1} << 52;
    *limit = static_cast<std::size_t>(
        -job.max(-static_cast<double>(std::min(*limit, exact_in_a_double))));
  }
  if (candidate.own.runs_over_sockets())
    allow_connections(2 * static_cast<std::size_t>(job.size()));
  std::optional<TemporaryVariable> variable;
  if (const auto* row = find_quirk(candidate.own.name, Quirk::stalls_on_sockets_by_default);
      row != nullptr && candidate.own.runs_over_sockets() && !environment(row->variable)) {
    variable.emplace(row->variable, std::to_string(row->limit));
    config.facts[lower_case(row->variable)] = row->limit;
  }
  return std::make_unique<BackendOf<Transport>>(job, std::move(config));
}

BackendChoice choice_of(Candidate asked, int ranks) {
  const auto shared = std::make_shared<Candidate>(std::move(asked));
  take_nic(*shared,
           shared->domains.empty() ? shared->nics.front().domain : shared->domains.front());
  return {.name = "ofi:" + (shared->variant.empty() ? shared->own.core() : shared->variant),
          .isolated = shared->own.has(Quirk::runs_threads),
          .warnings = warnings_for(*shared, ranks),
          .limits = [shared](Needs needs) { return negotiate(shared->own, needs).limits; },
          .open = [shared](Job& job, Needs needs) { return open_backend(job, *shared, needs); },
          .settle = [shared](Job& job, BackendChoice& choice) { settle(job, *shared, choice); }};
}

std::vector<BackendChoice> find_choices(const std::string& variant, const Settings& settings,
                                        const Placement& placement) {
  detail::start_libfabric(placement.ranks());
  std::vector<std::string> domains;
  // Shared memory has no NIC to pick, so it ignores a `--domain` meant for another provider.
  if (settings.has(axes::domain) && !has_quirk(variant, Quirk::has_no_nic))
    domains = split(settings.value(axes::domain), ',');
  const auto providers = detail::candidates(variant, domains, placement.hosts.size() <= 1);
  std::vector<std::string> cores;
  for (const detail::ProviderNics& nics : providers) add_once(cores, nics.front().core());
  std::vector<BackendChoice> found;
  for (const detail::ProviderNics& nics : providers) {
    Candidate candidate{nics, variant, domains};
    std::vector<std::string> others = cores;
    std::erase(others, nics.front().core());
    if (!others.empty()) facts::passed_over.set(candidate.facts, join(others));
    BackendChoice choice = choice_of(std::move(candidate), placement.ranks());
    if (std::ranges::count(found, choice.name, &BackendChoice::name) == 0)
      found.push_back(std::move(choice));
  }
  return found;
}

std::string path_in_words(const std::string& provider, const Traffic& traffic) {
  if (has_quirk(provider, Quirk::stays_on_its_host)) return "shared memory";
  const std::string domain = abridged(split(facts::domain.text(traffic.backend, "unknown"), ','));
  if (has_quirk(provider, Quirk::uses_sockets))
    return fmt::format("the kernel's sockets ({} on {})", provider, domain);
  return fmt::format("{} on {}{}", provider, domain == "unknown" ? "a NIC of its choice" : domain,
                     traffic.across_hosts ? "" : ", which need not use the network for that");
}

Way path_of(const Traffic& traffic) {
  const std::string provider = facts::provider.text(traffic.backend, "unknown");
  return {path_in_words(provider, traffic), "libfabric's " + provider};
}

bool has_nic(const CaseKey& key, const OperationEntry& /*entry*/) {
  return !has_quirk(key.backend.substr(key.backend.find(':') + 1), Quirk::has_no_nic);
}

}  // namespace

void add_backend(Registry& registry) {
  AnyAxis domain = axes::domain;
  domain.applies = has_nic;
  registry.add(BackendFamily{.name = "ofi",
                             .version =
                                 [] {
                                   return fmt::format("libfabric {}.{}", FI_MAJOR(fi_version()),
                                                      FI_MINOR(fi_version()));
                                 },
                             .survey = detail::survey,
                             .axes = {domain},
                             .facts = {facts::ofi::inject},
                             .find = find_choices,
                             .mismatch_remedy = mismatch_remedy,
                             .tuning_prefixes = {"FI_", "OFI_", "UCX_", "PSM2_", "PSM3_"},
                             .path = path_of,
                             .title = "raw libfabric",
                             .expect_ranks = detail::expect_ranks});
}

}  // namespace wirelap::ofi
