#pragma once

// A *lane* is a transport on a device, such as "rc_mlx5/mlx5_0:1". UCX tells which lanes it uses
// only in text for people, which differs between its two protocol engines. The second is the
// default from 1.16 on.

#include <map>
#include <string>
#include <string_view>
#include <vector>
#include <wirelap/ucx/library.hpp>

#include "results/routes.hpp"

namespace wirelap::ucx::detail {

std::string transport_of(const std::string& lane);
std::string device_of(const std::string& lane);
/// Whether the lane's device is a NIC, and not this host's memory or a GPU.
bool is_on_nic(const std::string& lane);
bool is_tcp(const std::string& lane);
bool is_rdma(const std::string& lane);

/// The lanes that a text names, each once: all of a context's, or those of one request.
std::vector<std::string> lanes_in(std::string_view text);

/// The route of those stretches, with its medium. Empty if there are none.
std::string route_of(std::span<const Stretch> stretches);

/// Reads what `ucp_ep_print_info` printed. A route is empty where that does not tell it.
class EndpointInfo {
 public:
  explicit EndpointInfo(const std::string& text);

  /// The route of contiguous messages in host memory. With `fast`, of those that are sent with
  /// UCP_OP_ATTR_FLAG_FAST_CMPL.
  [[nodiscard]] std::string messages(bool fast = false) const;
  /// The lane of small messages.
  [[nodiscard]] std::string eager_lane() const;
  /// A route that names every lane that can carry data.
  [[nodiscard]] std::string any() const;
  /// The first engine's lane for puts and gets, or for atomics. `is_mapped` says whether this rank
  /// has the peer's memory in its own address space.
  [[nodiscard]] std::string access_lane(bool atomic, bool is_mapped) const;

 private:
  struct Lane {
    std::string name;
    /// Such as "am" or "rma_bw", each with the lane's place in the order of preference.
    std::map<std::string, int> roles;
  };

  /// Best first, and without the lanes of GPUs.
  [[nodiscard]] std::vector<std::string> with_role(const std::string& role) const;
  [[nodiscard]] std::vector<Stretch> by_table(bool fast) const;
  [[nodiscard]] std::vector<Stretch> by_thresholds(bool fast) const;

  std::vector<std::string> lines_;
  std::vector<Lane> lanes_;
};

EndpointInfo info_of(ucp_ep_h endpoint);
/// Every lane that the context may use.
std::vector<std::string> lanes_of(ucp_context_h context);

}  // namespace wirelap::ucx::detail
