#pragma once

#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>
#include <wirelap/job/job.hpp>
#include <wirelap/ofi/config.hpp>
#include <wirelap/transport/pages.hpp>

// The cold side of the libfabric back end: what is opened and registered before any timing.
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
  // Closed from the last to the first.
  Handle<fid_fabric> fabric;
  Handle<fid_domain> domain;
  Handle<fid_cq> queue;
  Handle<fid_av> table;
  Handle<fid_ep> endpoint;
  std::vector<fi_addr_t> addresses;

 private:
  std::string open();
};

/// Pages and their registration.
class Registration {
 public:
  Registration(Endpoint& endpoint, std::size_t bytes, std::uint64_t access);
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;
  ~Registration();

  [[nodiscard]] Buffer buffer() const;
  [[nodiscard]] fid_mr* get() const { return handle_.get(); }

 private:
  Endpoint& endpoint_;
  Pages pages_;
  Handle<fid_mr> handle_;
};

class LocalMemory final : public Memory {
 public:
  LocalMemory(Endpoint& endpoint, std::size_t bytes);

 private:
  Registration registration_;
};

/// Collective. A page before each rank's buffer is there for flushes to aim at.
class SharedRegion final : public Region {
 public:
  static constexpr std::size_t spare = 4096;

  struct Peer {
    std::uint64_t address = 0;  ///< Of the buffer, as the provider wants it given.
    std::uint64_t key = 0;
  };

  SharedRegion(Endpoint& endpoint, std::size_t bytes);
  SharedRegion(const SharedRegion&) = delete;
  SharedRegion& operator=(const SharedRegion&) = delete;
  ~SharedRegion() override;

  void synchronize() override;

  static const Peer& peer(const Region* region, int rank) {
    return static_cast<const SharedRegion*>(region)->peers_[static_cast<std::size_t>(rank)];
  }

 private:
  [[nodiscard]] std::string card() const;
  void admit(const std::string& card);

  Endpoint& endpoint_;
  std::unique_ptr<Registration> registration_;
  std::vector<Peer> peers_;
};

}  // namespace wirelap::ofi::detail
