#include <fmt/format.h>

#include <algorithm>
#include <wirelap/job/together.hpp>
#include <wirelap/ucx/memory.hpp>
#include <wirelap/ucx/worker.hpp>

#include "first_use.hpp"
#include "job/driver.hpp"
#include "job/host.hpp"
#include "job/locked_memory.hpp"
#include "lanes.hpp"

namespace wirelap::ucx::detail {
namespace {

void require_memory(ucp_context_h context, MemoryKind kind) {
  if (takes_memory(context, kind)) return;
  throw Unsupported(
      fmt::format("this UCX takes no {0} memory; it must be built with that support, and UCX_TLS, "
                  "if it is set, must include {0}",
                  name_of_kind(kind)));
}

/// Before 1.19, UCX tells a RoCE datagram's IP version by a field that only Mellanox's NICs fill
/// in. On any other it then drops every datagram as misaddressed, and no connection is ever made.
bool drops_datagrams(const std::string& lane) {
  return is_before(19) && transport_of(lane) == "ud_verbs" && !device_of(lane).starts_with("mlx");
}

/// UCX's receive buffers on an RDMA NIC take about 60 MiB. Without them it does not fail, but tries
/// again for ever, and logs an error each time.
void require_locked_memory(const std::vector<std::string>& lanes) {
  const auto rdma = std::ranges::find_if(lanes, is_rdma);
  const auto limit = low_limit_on_locked_memory(std::size_t{64} << 20);
  if (rdma == lanes.end() || !limit) return;
  throw Error(fmt::format("UCX cannot lock its buffers for {}; raise `ulimit -l`, which is {}",
                          device_of(*rdma), *limit));
}

}  // namespace

Context make_context(const Config& config, int ranks, int ranks_on_host) {
  ucp_config_t* raw = nullptr;
  check(ucp.config_read(nullptr, nullptr, &raw), "reading the UCX_ variables");
  const std::unique_ptr<ucp_config_t, decltype(ucp.config_release)> read(raw, ucp.config_release);
  if (!config.transports.empty()) {
    std::string transports = config.transports + ",self";
    for (const MemoryKind kind : {config.needs.buffers.origin, config.needs.buffers.target})
      transports += kind == MemoryKind::host ? "" : "," + name_of_kind(kind) + "_copy";
    check(ucp.config_modify(raw, "TLS", transports.c_str()), "choosing UCX's transports");
  }
  if (!config.devices.empty())
    check(ucp.config_modify(raw, "NET_DEVICES", config.devices.c_str()), "choosing UCX's devices");

  ucp_params_t params{};
  params.field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_TAG_SENDER_MASK |
                      UCP_PARAM_FIELD_ESTIMATED_NUM_EPS | UCP_PARAM_FIELD_ESTIMATED_NUM_PPN;
  params.features = UCP_FEATURE_TAG | UCP_FEATURE_AM;
  if (config.needs.rma) params.features |= UCP_FEATURE_RMA;
  if (config.needs.atomics) params.features |= UCP_FEATURE_AMO32 | UCP_FEATURE_AMO64;
  params.tag_sender_mask = ~std::uint64_t{0} << sender_shift;
  params.estimated_num_eps = static_cast<std::size_t>(ranks);
  params.estimated_num_ppn = static_cast<std::size_t>(ranks_on_host);
  ucp_context_h context = nullptr;
  // This asks for the oldest interface that serves, since UCX warns of one newer than its own.
  check(ucp.init_version(1, 13, &params, raw, &context), "ucp_init");
  return {context, ucp.cleanup};
}

Worker::Worker(Job& own_job, const Config& config)
    : job(own_job), endpoints_(static_cast<std::size_t>(job.size())) {
  std::string own;
  together(job, [&] {
    const std::vector<int>& hosts = job.placement().host_of;
    const auto on_host = std::ranges::count(hosts, hosts[static_cast<std::size_t>(job.rank())]);
    context_ = make_context(config, job.size(), static_cast<int>(on_host));
    for (const MemoryKind kind : {config.needs.buffers.origin, config.needs.buffers.target}) {
      // UCX leaves a kind out on a host without such a GPU, whose ranks need only host memory.
      if (kind != MemoryKind::host && !visible_devices(kind).empty())
        require_memory(context(), kind);
    }
    const std::vector<std::string> lanes = lanes_of(context());
    if (job.placement().hosts.size() > 1) require_locked_memory(lanes);
    allocates_shared_memory = std::ranges::any_of(lanes, [](const std::string& lane) {
      return transport_of(lane) == "sysv" || transport_of(lane) == "posix";
    });
    std::optional<TemporaryVariable> no_check;
    if (std::ranges::any_of(lanes, drops_datagrams))
      no_check.emplace("UCX_UD_VERBS_ETH_DGID_CHECK", "n");
    ucp_worker_params_t params{};
    params.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE;
    params.thread_mode = UCS_THREAD_MODE_SINGLE;
    ucp_worker_h worker = nullptr;
    check(ucp.worker_create(context(), &params, &worker), "ucp_worker_create");
    worker_ = {worker, ucp.worker_destroy};
    drop_fillers(worker);
    ucp_address_t* address = nullptr;
    std::size_t length = 0;
    check(ucp.worker_get_address(worker, &address, &length), "ucp_worker_get_address");
    own.assign(reinterpret_cast<const char*>(address), length);
    ucp.worker_release_address(worker, address);
  });
  addresses_ = job.allgather(own);
}

// The endpoints end with their worker. Closing one by itself needs an answer from its peer over
// TCP, which a peer that has closed its own end never gives.
Worker::~Worker() {
  if (!abandoned) return;
  [[maybe_unused]] const auto leaked = std::pair(worker_.release(), context_.release());
}

// The mode of error handling stays "none", as in MPI libraries: "peer" would rule out shared
// memory, and puts over TCP. UCX calls the handler in either mode, and aborts if there is none.
ucp_ep_h Worker::connect(int peer) {
  require_rank(peer);
  const auto index = static_cast<std::size_t>(peer);
  ucp_ep_params_t params{};
  params.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLER;
  params.address = reinterpret_cast<const ucp_address_t*>(addresses_[index].data());
  params.err_handler = {note_loss, this};
  const ucs_status_t status = ucp.ep_create(get(), &params, &endpoints_[index]);
  if (status != UCS_OK) fail(status, "UCX's connection to " + job.placement().name_of(peer));
  if (peer != job.rank() && !is_on_nic(info_of(endpoints_[index]).eager_lane()))
    send_fillers(endpoints_[index]);
  return endpoints_[index];
}

// UCX 1.22 crashes in a rank that connects to a peer over TCP while a part of that peer's put has
// arrived. So the peer connects back before any put leaves for it.
ucp_ep_h Worker::endpoint_for_access(int peer) {
  ucp_ep_h own = endpoint(peer);
  if (!accessed_.insert(peer).second || peer == job.rank()) return own;
  if (std::ranges::any_of(lanes_in(info_of(own).any()), is_tcp)) {
    await(ask_to_connect_back(own), "ucp_am_send_nbx");
    flush(own);
  }
  return own;
}

void Worker::flush(ucp_ep_h endpoint) {
  const ucp_request_param_t none{};
  await(ucp.ep_flush_nbx(endpoint, &none), "ucp_ep_flush_nbx");
}

void Worker::note_loss(void* self, ucp_ep_h endpoint, ucs_status_t status) {
  Worker& worker = *static_cast<Worker*>(self);
  worker.abandoned = true;
  const auto peer = std::ranges::find(worker.endpoints_, endpoint) - worker.endpoints_.begin();
  if (!worker.loss_) worker.loss_ = {static_cast<int>(peer), status};
}

void Worker::await(ucs_status_ptr_t request, const char* call) {
  ucs_status_t status = UCS_PTR_STATUS(request);
  while (status == UCS_INPROGRESS) {
    if (!progress()) job.pulse().relax();
    status = ucp.request_check_status(request);
  }
  if (UCS_PTR_IS_PTR(request)) ucp.request_free(request);
  if (status != UCS_OK) fail_operation(status, call);
  job.pulse().beat();
}

void Worker::fail_operation(ucs_status_t status, const char* what) {
  // UCX may fail an endpoint's operations before it tells of the endpoint.
  if (!abandoned) ucp.worker_progress(get());
  abandoned = true;
  if (loss_) fail_abandoned();
  fail(status, what);
}

void Worker::fail_abandoned() const {
  if (!loss_) throw Error("the UCX worker was abandoned after an earlier error");
  throw Error(
      fmt::format("UCX lost its connection to {}: {}; that rank may have ended, or this NIC "
                  "does not reach it; choose another with --domain",
                  job.placement().name_of(loss_->peer), ucp.status_string(loss_->status)),
      ExitCode::lost);
}

void Worker::fail_no_such_rank(int peer) const {
  throw Error(fmt::format("there is no rank {} in a job of {}", peer, endpoints_.size()));
}

}  // namespace wirelap::ucx::detail
