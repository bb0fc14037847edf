#include "routes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <wirelap/job/together.hpp>

#include "base/words.hpp"
#include "job/nic_state.hpp"
#include "job/wire.hpp"

namespace wirelap::ucx::detail {
namespace {

/// UCX changes the lane of a put or a get at a few thousand bytes, if at all.
constexpr std::size_t largest_trial = std::size_t{256} << 10;

/// The next rank on this host, and the next on the next host, as far as there are any.
std::vector<int> sample_peers(const Job& job) {
  const Placement& placement = job.placement();
  const auto host_of = [&](int rank) { return placement.host_of[static_cast<std::size_t>(rank)]; };
  const int own = host_of(job.rank());
  std::vector<int> peers;
  for (const int host : std::set{own, (own + 1) % static_cast<int>(placement.hosts.size())}) {
    for (int step = 1; step < job.size(); ++step) {
      const int rank = (job.rank() + step) % job.size();
      if (host_of(rank) != host) continue;
      peers.push_back(rank);
      break;
    }
  }
  return peers;
}

enum class Access : unsigned char { put, get, atomic };

/// Carries out one access between two ranks' parts of `region`, and returns its lanes.
std::string lanes_of_trial(Worker& worker, Region& region, int rank, Access access,
                           std::size_t bytes) {
  const SharedRegion::Peer& peer = SharedRegion::peer(&region, rank);
  std::byte* own = region.buffer().data;
  ucp_request_param_t parameters{};
  parameters.op_attr_mask = UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
  ucs_status_ptr_t request = nullptr;
  if (access == Access::atomic) {
    parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE | UCP_OP_ATTR_FIELD_REPLY_BUFFER;
    parameters.datatype = ucp_dt_make_contig(8);
    parameters.reply_buffer = own + 8;
    request = ucp.atomic_op_nbx(peer.endpoint, UCP_ATOMIC_OP_ADD, own, 1, peer.address, peer.key,
                                &parameters);
  } else if (access == Access::put) {
    request = ucp.put_nbx(peer.endpoint, own, bytes, peer.address, peer.key, &parameters);
  } else {
    request = ucp.get_nbx(peer.endpoint, own, bytes, peer.address, peer.key, &parameters);
  }
  std::array<char, 512> text{};
  ucp_request_attr_t attributes{};
  attributes.field_mask =
      UCP_REQUEST_ATTR_FIELD_INFO_STRING | UCP_REQUEST_ATTR_FIELD_INFO_STRING_SIZE;
  attributes.debug_string = text.data();
  attributes.debug_string_size = text.size();
  if (UCS_PTR_IS_PTR(request)) ucp.request_query(request, &attributes);
  worker.await(request, "a trial of UCX's one-sided operations");
  worker.flush(peer.endpoint);

  // Only the second engine's requests name their lanes: "put from cuda/GPU0 length 8 short LANE".
  std::string_view told = text.data();
  told.remove_prefix(std::min(told.find(" length "), told.size()));
  if (const auto lanes = lanes_in(told); !lanes.empty()) return join(lanes, " and ");
  void* mapped = nullptr;
  return info_of(peer.endpoint)
      .access_lane(access == Access::atomic,
                   ucp.rkey_ptr(peer.key, peer.address, &mapped) == UCS_OK);
}

/// Bisects for each size at which `lanes_at` changes.
std::vector<Stretch> stretches_by(const std::function<std::string(std::size_t)>& lanes_at) {
  std::vector<Stretch> stretches{{1, lanes_at(1)}};
  const std::string last = lanes_at(largest_trial);
  while (stretches.back().lanes != last) {
    std::size_t same = stretches.back().from;
    Stretch next{largest_trial, last};
    while (next.from - same > 1) {
      const std::size_t middle = (same + next.from) / 2;
      const std::string lanes = lanes_at(middle);
      if (lanes == stretches.back().lanes) {
        same = middle;
      } else {
        next = {middle, lanes};
      }
    }
    stretches.push_back(next);
  }
  return stretches;
}

}  // namespace

void FoundRoutes::add(const facts::Routes& kind, int peer, const std::string& route) {
  const std::string name = kind.of(!job_.placement().on_one_host(job_.rank(), peer)).name;
  for (std::size_t index = 0; index < names_.size(); ++index) {
    if (names_[index] == name && routes_[index] == route) return;
  }
  if (route.empty()) return;
  names_.push_back(name);
  routes_.push_back(route);
}

void FoundRoutes::add_messages(int peer, const EndpointInfo& endpoint) {
  add(facts::route, peer, endpoint.messages());
  add(facts::lanes, peer, endpoint.any());
}

Fields FoundRoutes::of_all_ranks() const {
  std::map<std::string, std::set<std::string>> distinct;
  for (const std::string& bytes : job_.gather(wire::pack(names_, routes_))) {
    std::vector<std::string> names;
    std::vector<std::string> routes;
    wire::unpack(bytes, names, routes);
    for (std::size_t index = 0; index < names.size(); ++index)
      distinct[names[index]].insert(routes[index]);
  }
  Fields facts;
  for (const auto& [name, routes] : distinct)
    facts[name] = join(std::vector(routes.begin(), routes.end()), " | ");
  return facts;
}

std::vector<std::string> FoundRoutes::warnings(const std::string& backend) const {
  std::optional<std::string> own;
  const auto tcp = std::ranges::find_if(routes_, [](const std::string& route) {
    const std::vector<std::string> lanes = lanes_in(route);
    return std::ranges::any_of(lanes, is_on_nic) && std::ranges::none_of(lanes, is_rdma) &&
           route.find(" or ") == std::string::npos;
  });
  if (const std::vector<std::string> idle = rdma_links_that_are_up();
      tcp != routes_.end() && !idle.empty()) {
    own = fmt::format(
        "{} fell back to UCX's {} on {}, and leaves its RDMA {} {} idle; check UCX_TLS, "
        "UCX_NET_DEVICES and `ulimit -l`, and that `wirelap info` lists the NIC under ucx on every "
        "host",
        backend, *tcp, job_.placement().host_name(job_.rank()), idle.size() == 1 ? "NIC" : "NICs",
        abridged(idle));
  }
  const std::optional<std::string> first = job_.first(own);
  return first ? std::vector{*first} : std::vector<std::string>();
}

FoundRoutes find_message_routes(Worker& worker) {
  const std::vector<int> peers = sample_peers(worker.job);
  together(worker.job, [&] {
    for (const int peer : peers) worker.endpoint(peer);
  });
  FoundRoutes found(worker.job);
  for (const int peer : peers) {
    worker.flush(worker.endpoint(peer));
    found.add_messages(peer, info_of(worker.endpoint(peer)));
  }
  return found;
}

Transport::AccessRoutes find_access_routes(Transport& transport, const Needs& needs) {
  Worker& worker = transport.worker();
  Job& job = worker.job;
  const auto region =
      transport.expose(largest_trial, needs.buffers.of_rank(job.rank(), job.size()));
  const auto routes_of = [&](Access access) {
    FoundRoutes found(job);
    for (const int peer : sample_peers(job)) {
      found.add(facts::route, peer, route_of(stretches_by([&](std::size_t bytes) {
                  return lanes_of_trial(worker, *region, peer, access, bytes);
                })));
    }
    return found.of_all_ranks();
  };
  Transport::AccessRoutes routes{
      routes_of(Access::put), routes_of(Access::get),
      transport.limits().without_atomics.empty() ? routes_of(Access::atomic) : Fields()};
  job.barrier();
  return routes;
}

}  // namespace wirelap::ucx::detail
