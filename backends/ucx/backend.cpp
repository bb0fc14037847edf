#include <fmt/format.h>

#include <algorithm>
#include <wirelap/job/together.hpp>
#include <wirelap/plan/common_axes.hpp>
#include <wirelap/ucx/backend.hpp>

#include "base/grouped.hpp"
#include "base/words.hpp"
#include "job/driver.hpp"
#include "job/host.hpp"
#include "job/locked_memory.hpp"
#include "job/nic_state.hpp"
#include "routes.hpp"

namespace wirelap::ucx {
namespace {

using detail::Config;

/// One choice of transports and devices, and what the job has found out about it.
struct Candidate {
  Config config;
  std::vector<std::string> domains;  ///< The names in `--domain`.
  Fields facts{};
  std::map<Needs, Transport::AccessRoutes> access_routes{};
};

std::vector<std::string> lanes_with(const Config& config) {
  return detail::lanes_of(detail::make_context(config).get());
}

std::string names_in(const std::vector<std::string>& lanes, auto name_of, const char* separator) {
  std::vector<std::string> names;
  for (const std::string& lane : lanes) add_once(names, name_of(lane));
  return join(names, separator);
}

/// UCX's names for the NIC `domain`, as in "mlx5_0:1,mlx5_0:2" for "mlx5_0".
std::string devices_named(const std::string& domain, const std::string& transports) {
  std::vector<std::string> present = lanes_with({.transports = transports, .devices = "all"});
  std::erase_if(present, std::not_fn(detail::is_on_nic));
  std::vector<std::string> named = present;
  std::erase_if(named, [&](const std::string& lane) {
    return !(detail::device_of(lane) + ":").starts_with(domain + ":");
  });
  if (!named.empty()) return names_in(named, detail::device_of, ",");
  throw UsageError(
      fmt::format("--domain: UCX has no '{}' here; present: {}", domain,
                  present.empty() ? "none" : names_in(present, detail::device_of, ", ")));
}

void take_nics(Job& job, Candidate& candidate, BackendChoice& choice) {
  if (!job.any(!candidate.domains.empty())) return;
  together(job, [&] {
    if (candidate.domains.empty()) return;
    const std::size_t turn = job.placement().local_rank(job.rank()) % candidate.domains.size();
    candidate.config.devices = devices_named(candidate.domains[turn], candidate.config.transports);
  });
  const std::vector<std::string> all = job.allgather(candidate.config.devices);
  if (std::ranges::count(all, "") > 0) return;
  for (const std::string& name : all) choice.nics.push_back({.name = name});
}

void settle(Job& job, Candidate& candidate, BackendChoice& choice) {
  take_nics(job, candidate, choice);
  if (job.any(!rdma_links_that_are_up().empty())) allow_locked_memory(job);
  allow_connections(4 * static_cast<std::size_t>(job.size()));
  job.set_activity("connecting the ranks through " + choice.name);
  BackendOf<Transport> trial(job, candidate.config);
  const detail::FoundRoutes found = find_message_routes(trial.net().transport().worker());
  candidate.facts = found.of_all_ranks();
  // Whoever names the transport has not fallen back to it.
  if (candidate.config.transports.empty()) choice.warnings = found.warnings(choice.name);
  // A rank stops polling before any closes, which its peers would take for a fault.
  job.barrier();
  job.detach(&trial);
  job.barrier();

  std::vector<std::string> lanes =
      detail::lanes_in(facts::route.between_hosts.text(candidate.facts) + " " +
                       facts::route.within_host.text(candidate.facts));
  if (lanes.empty()) return;
  facts::transport.set(candidate.facts, names_in(lanes, detail::transport_of, ","));
  std::erase_if(lanes, std::not_fn(detail::is_on_nic));
  if (!lanes.empty()) facts::domain.set(candidate.facts, names_in(lanes, detail::device_of, ","));
}

std::unique_ptr<Backend> open_backend(Job& job, Candidate& candidate, Needs needs) {
  Config config = candidate.config;
  config.needs = needs;
  auto backend = std::make_unique<BackendOf<Transport>>(job, config, candidate.facts);
  Transport& transport = backend->net().transport();
  if (!transport.limits().without_rma.empty()) return backend;
  if (!candidate.access_routes.contains(needs))
    candidate.access_routes[needs] = detail::find_access_routes(transport, needs);
  transport.access_routes = candidate.access_routes.at(needs);
  return backend;
}

std::vector<BackendChoice> find_choices(const std::string& transport, const Settings& settings,
                                        const Placement& /*placement*/) {
  detail::load();
  const auto shared = std::make_shared<Candidate>(Candidate{{.transports = transport}, {}});
  if (settings.has(axes::domain)) shared->domains = split(settings.value(axes::domain), ',');
  if (!transport.empty() && lanes_with({.transports = transport, .devices = "all"}).size() < 2) {
    throw UsageError(fmt::format("UCX has no transport '{}' here; present: {}", transport,
                                 names_in(lanes_with({}), detail::transport_of, ", ")));
  }
  for (const std::string& domain : shared->domains) devices_named(domain, transport);
  return {{.name = transport.empty() ? "ucx" : "ucx:" + transport,
           .limits = Transport::limits_for,
           .open = [shared](Job& job, Needs needs) { return open_backend(job, *shared, needs); },
           .settle = [shared](Job& job, BackendChoice& choice) { settle(job, *shared, choice); }}};
}

std::vector<std::string> survey() {
  try {
    detail::load();
    const detail::Context context = detail::make_context({});
    std::vector<std::string> lines{"library " + detail::library_file(),
                                   fmt::format("{:<16} devices", "transport")};
    for (const auto& lanes : grouped(detail::lanes_of(context.get()), detail::transport_of)) {
      lines.push_back(fmt::format("{:<16} {}", detail::transport_of(lanes.front()),
                                  names_in(lanes, detail::device_of, ", ")));
    }
    std::vector<std::string> kinds;
    for (const MemoryKind kind : {MemoryKind::host, MemoryKind::cuda, MemoryKind::rocm}) {
      if (detail::takes_memory(context.get(), kind)) kinds.push_back(name_of_kind(kind));
    }
    lines.push_back(fmt::format(
        "It takes {} memory. Plain `ucx` lets UCX choose among these, for each peer and size.",
        join(kinds, " and ")));
    for (const char* filter : {"UCX_TLS", "UCX_NET_DEVICES"}) {
      if (const auto value = environment(filter))
        lines.push_back(fmt::format("{}={} may hide others.", filter, *value));
    }
    return lines;
  } catch (const Error& error) {
    return {error.what()};
  }
}

std::string version() {
  try {
    return detail::adopt() ? fmt::format("UCX {}", detail::ucp.get_version_string()) : "";
  } catch (const UsageError&) {
    return "";  // An MPI has loaded a UCX that is too old for this back end.
  }
}

Way path_of(const Traffic& traffic) {
  // The routes of messages hold for contiguous data in host memory.
  const bool is_plain =
      !facts::device_path.is_in(traffic.resolved) && traffic.key.test != "datatype";
  const std::string route = facts::route.of(traffic.across_hosts)
                                .text(traffic.resolved, (is_plain ? facts::route : facts::lanes)
                                                            .of(traffic.across_hosts)
                                                            .text(traffic.backend));
  if (route.empty()) return "a transport that this UCX does not name";
  return {"UCX's " + route, lanes_taken(route, traffic.key, traffic.resolved)};
}

}  // namespace

void add_backend(Registry& registry) {
  registry.add(BackendFamily{.name = "ucx",
                             .version = version,
                             .survey = survey,
                             .axes = {axes::domain},
                             .find = find_choices,
                             .tuning_prefixes = {"UCX_"},
                             .path = path_of,
                             .title = "raw UCX",
                             .by_default = false,
                             .beneath = detail::beneath_mpi});
}

}  // namespace wirelap::ucx
