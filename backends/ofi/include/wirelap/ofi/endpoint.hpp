#pragma once

#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include <wirelap/job/job.hpp>
#include <wirelap/ofi/config.hpp>
#include <wirelap/results/facts.hpp>
#include <wirelap/transport/pages.hpp>

// The libfabric objects that are opened before any timing.
namespace wirelap::ofi::detail {

/// Throws an `Error` with the call's name, libfabric's own text and a remedy.
[[noreturn]] void fail(long code, const char* call);

inline void check(long code, const char* call) {
  if (code < 0) [[unlikely]] {
    fail(code, call);
  }
}

struct Close {
  void operator()(auto* object) const { fi_close(&object->fid); }
};
template <class Fid>
using Handle = std::unique_ptr<Fid, Close>;

/// A reliable datagram endpoint that knows every rank's address. Collective.
class Endpoint {
 public:
  Endpoint(Job& job, EndpointConfig config);
  Endpoint(const Endpoint&) = delete;
  Endpoint& operator=(const Endpoint&) = delete;
  ~Endpoint();

  Job& job;
  EndpointConfig config;
  int mr_mode;
  bool abandoned = false;
  std::uint64_t next_key = 1;
  std::optional<DevicePath> device_path;  ///< Set only on an endpoint for device memory.
  // The order matters: these handles are closed from the last to the first.
  Handle<fid_fabric> fabric;
  Handle<fid_domain> domain;
  Handle<fid_cq> queue;
  Handle<fid_av> table;
  Handle<fid_ep> endpoint;
  std::vector<fi_addr_t> addresses;

 private:
  std::string open();
};

}  // namespace wirelap::ofi::detail
