#pragma once

// UCP's objects: a context holds the devices, a worker the queues, and an endpoint leads to one
// peer.

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>
#include <wirelap/job/job.hpp>
#include <wirelap/transport/concepts.hpp>
#include <wirelap/ucx/library.hpp>

namespace wirelap::ucx::detail {

/// What wirelap asks of UCX. An empty list leaves the choice to UCX's own settings.
struct Config {
  std::string transports{};  ///< As in UCX_TLS.
  std::string devices{};     ///< As in UCX_NET_DEVICES.
  Needs needs{};
};

/// A message's tag has its sender's rank from this bit on, since a receive matches by tag alone.
inline constexpr int sender_shift = 32;

using Context = std::unique_ptr<ucp_context, decltype(ucp.cleanup)>;

/// UCX chooses transports by the size of the job, and by how many of its ranks share this host.
Context make_context(const Config& config, int ranks = 1, int ranks_on_host = 1);

class Worker {
 public:
  /// Collective. Throws `Unsupported` if this UCX cannot use the memory that `config` needs.
  Worker(Job& own_job, const Config& config);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  [[nodiscard]] ucp_context_h context() const { return context_.get(); }
  [[nodiscard]] ucp_worker_h get() const { return worker_.get(); }

  /// Connects on the first call, since a connection on an RDMA NIC takes time and memory.
  [[gnu::always_inline]] ucp_ep_h endpoint(int peer) {
    const auto index = static_cast<std::size_t>(peer);
    if (index < endpoints_.size() && endpoints_[index] != nullptr) [[likely]] {
      return endpoints_[index];
    }
    return connect(peer);
  }
  /// The same endpoint, made safe for puts. Over TCP, the first call waits for the peer to poll.
  ucp_ep_h endpoint_for_access(int peer);
  void require_rank(int peer) const {
    if (static_cast<std::size_t>(peer) >= endpoints_.size()) fail_no_such_rank(peer);
  }

  [[gnu::always_inline]] bool progress() {
    if (abandoned) [[unlikely]] {
      fail_abandoned();
    }
    return ucp.worker_progress(worker_.get()) != 0;
  }
  /// Waits for a request that has no callback, and frees it. `request` is what `call` returned.
  void await(ucs_status_ptr_t request, const char* call);
  /// Waits until the connection stands, and all that was posted on it is done.
  void flush(ucp_ep_h endpoint);

  /// Abandons the worker, and throws `Error`. If a peer was lost, the error names that instead.
  [[noreturn]] void fail_operation(ucs_status_t status, const char* what);

  bool abandoned = false;
  /// If not, memory that UCX allocates is no better than any other, and may lie in huge pages.
  bool allocates_shared_memory = false;
  Job& job;

 private:
  struct Loss {
    int peer;
    ucs_status_t status;
  };

  ucp_ep_h connect(int peer);
  static void note_loss(void* self, ucp_ep_h endpoint, ucs_status_t status);
  [[noreturn]] void fail_abandoned() const;
  [[noreturn]] void fail_no_such_rank(int peer) const;

  Context context_{nullptr, nullptr};
  std::unique_ptr<ucp_worker, decltype(ucp.worker_destroy)> worker_{nullptr, nullptr};
  std::vector<ucp_ep_h> endpoints_;
  std::set<int> accessed_;
  std::vector<std::string> addresses_;
  std::optional<Loss> loss_;
};

}  // namespace wirelap::ucx::detail
