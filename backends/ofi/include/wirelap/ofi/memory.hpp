#pragma once

// Memory that is registered with the provider.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>
#include <wirelap/ofi/endpoint.hpp>
#include <wirelap/transport/pages.hpp>

namespace wirelap::ofi::detail {

/// Pages and their registration.
class Registration {
 public:
  Registration(Endpoint& endpoint, std::size_t bytes, MemoryKind kind, std::uint64_t access);
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;
  ~Registration();

  [[nodiscard]] Buffer buffer() const;
  [[nodiscard]] fid_mr* get() const { return handle_.get(); }

 private:
  Endpoint& endpoint_;
  Pages pages_;
  /// The open file descriptor, if the pages are registered as a dmabuf.
  std::shared_ptr<int> dmabuf_;
  Handle<fid_mr> handle_;
};

class LocalMemory final : public Memory {
 public:
  LocalMemory(Endpoint& endpoint, std::size_t bytes, MemoryKind kind = MemoryKind::host);

 private:
  Registration registration_;
};

/// Memory that other ranks can reach. Collective. A spare page before each rank's buffer is the
/// target of flushes and of empty operations, which must not touch the buffer.
class SharedRegion final : public Region {
 public:
  static constexpr std::size_t spare = 4096;

  struct Peer {
    std::uint64_t address = 0;  ///< The buffer's virtual address or offset, as the provider asks.
    std::uint64_t key = 0;
  };

  SharedRegion(Endpoint& endpoint, std::size_t bytes, MemoryKind kind);
  SharedRegion(const SharedRegion&) = delete;
  SharedRegion& operator=(const SharedRegion&) = delete;
  ~SharedRegion() override;

  void synchronize() override;

  static const Peer& peer(const Region* region, int rank) {
    return static_cast<const SharedRegion*>(region)->peers_[static_cast<std::size_t>(rank)];
  }

 private:
  /// The address and the key that a peer needs in order to reach this rank's part, as bytes.
  [[nodiscard]] std::string export_key() const;
  void import_key(const std::string& exported);

  Endpoint& endpoint_;
  std::unique_ptr<Registration> registration_;
  std::vector<Peer> peers_;
};

}  // namespace wirelap::ofi::detail
