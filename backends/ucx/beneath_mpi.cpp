// No MPI tells which lanes its UCX uses. So the program has a `ucp_ep_create` of its own, which an
// MPI calls in place of UCX's. It passes each call on, and has UCX describe the new endpoint. No
// call that moves data goes through here.

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>

#include "job/wire.hpp"
#include "routes.hpp"

namespace wirelap::ucx::detail {
namespace {

/// A worker's identity, which its address holds.
using WorkerId = std::uint64_t;

struct Observed {
  std::mutex mutex;
  std::map<ucp_worker_h, WorkerId> workers;
  std::map<std::string, std::vector<WorkerId>> peers_by_description;
};

Observed& observed() {
  static Observed all;
  return all;
}

/// Whether that file is an MPI or its own plug-in, and not a library such as UCC or the
/// application.
bool is_mpi(const std::string& file) {
  const std::string name = std::filesystem::path(file).filename();
  return std::ranges::any_of(
      std::array{"libmpi", "mca_pml_", "mca_osc_", "libmca_common_ucx", "libopen-pal", "libmlx-fi"},
      [&](const char* start) { return name.starts_with(start); });
}

/// The UCX that a file would have called. A plug-in's UCX may be visible to that plug-in alone.
class CalledUcx {
 public:
  explicit CalledUcx(const char* file) : file_(::dlopen(file, RTLD_LAZY | RTLD_NOLOAD)) {}
  CalledUcx(const CalledUcx&) = delete;
  CalledUcx& operator=(const CalledUcx&) = delete;
  ~CalledUcx() {
    if (file_ != nullptr) ::dlclose(file_);
  }

  template <class Function>
  Function* find(const char* name) const {
    void* found = ::dlsym(RTLD_NEXT, name);
    if (found == nullptr && file_ != nullptr) found = ::dlsym(file_, name);
    if (found == nullptr) found = ::dlsym(::dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD), name);
    return reinterpret_cast<Function*>(found);
  }

 private:
  void* file_;
};

#define WIRELAP_FIND(library, name) (library).find<decltype(::name)>(#name)

void observe(const CalledUcx& library, ucp_worker_h worker, const ucp_address_t* peer,
             ucp_ep_h endpoint) {
  const auto query = WIRELAP_FIND(library, ucp_worker_address_query);
  if (query == nullptr) return;  // It came with UCX 1.12.
  const auto id_of = [&](const ucp_address_t* address) {
    ucp_worker_address_attr_t attributes{.field_mask = UCP_WORKER_ADDRESS_ATTR_FIELD_UID,
                                         .worker_uid = 0};
    query(const_cast<ucp_address_t*>(address), &attributes);
    return attributes.worker_uid;
  };
  const std::scoped_lock lock(observed().mutex);
  ucp_address_t* own = nullptr;
  std::size_t length = 0;
  if (!observed().workers.contains(worker) &&
      WIRELAP_FIND(library, ucp_worker_get_address)(worker, &own, &length) == UCS_OK) {
    observed().workers[worker] = id_of(own);
    WIRELAP_FIND(library, ucp_worker_release_address)(worker, own);
  }
  std::string text =
      printed([&](FILE* stream) { WIRELAP_FIND(library, ucp_ep_print_info)(endpoint, stream); });
  text.erase(0, text.find('\n', text.find("peer:")));  // Up to there, each endpoint's text differs.
  observed().peers_by_description[text].push_back(id_of(peer));
}

}  // namespace

Beneath beneath_mpi(Job& job) {
  std::vector<WorkerId> own;
  std::map<std::string, std::vector<WorkerId>> endpoints;
  {
    const std::scoped_lock lock(observed().mutex);
    for (const auto& [worker, id] : observed().workers) own.push_back(id);
    endpoints = observed().peers_by_description;
  }
  if (!job.any(!own.empty())) return {};
  std::map<WorkerId, int> rank_of;
  for (int rank = 0; const std::string& bytes : job.allgather(wire::pack(own))) {
    wire::unpack(bytes, own);
    for (const WorkerId id : own) rank_of[id] = rank;
    ++rank;
  }
  FoundRoutes found(job);
  for (const auto& [text, peers] : endpoints) {
    const EndpointInfo endpoint(text);
    const std::string messages = endpoint.messages();
    const std::string fast = endpoint.messages(true);
    for (const WorkerId id : peers) {
      const auto peer = rank_of.find(id);
      if (peer == rank_of.end() || peer->second == job.rank()) continue;
      if (messages.empty()) {
        found.add(facts::one_sided_lanes, peer->second, endpoint.any());
        continue;
      }
      found.add_messages(peer->second, endpoint);
      found.add(facts::fast_route, peer->second, fast);
    }
  }
  Beneath beneath{found.of_all_ranks(), found.warnings("mpi")};
  for (const bool across : {false, true}) {
    if (facts::fast_route.of(across).find(beneath.facts) ==
        facts::route.of(across).find(beneath.facts))
      facts::fast_route.of(across).clear(beneath.facts);
  }
  return beneath;
}

}  // namespace wirelap::ucx::detail

extern "C" [[gnu::weak, gnu::visibility("default")]] ucs_status_t ucp_ep_create(
    ucp_worker_h worker, const ucp_ep_params_t* params, ucp_ep_h* ep_p) {
  using namespace wirelap::ucx::detail;
  Dl_info caller{};
  const char* file = ::dladdr(__builtin_return_address(0), &caller) != 0 ? caller.dli_fname : "";
  const CalledUcx library(file);
  const ucs_status_t status = WIRELAP_FIND(library, ucp_ep_create)(worker, params, ep_p);
  if (status == UCS_OK && is_mpi(file) &&
      (params->field_mask & UCP_EP_PARAM_FIELD_REMOTE_ADDRESS) != 0)
    observe(library, worker, params->address, *ep_p);
  return status;
}

#undef WIRELAP_FIND
