#pragma once

// Memory that is registered with UCX. A buffer's `registration` is its `ucp_mem_h`.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>
#include <wirelap/ucx/worker.hpp>

namespace wirelap::ucx::detail {

bool takes_memory(ucp_context_h context, MemoryKind kind);

class Mapping final : public Memory {
 public:
  /// Registers new pages.
  Mapping(Worker& worker, std::size_t bytes, PageSize size, MemoryKind kind);
  /// Has UCX allocate host memory. Only then can a rank on the same host map it, and so reach it
  /// without any help from its owner.
  Mapping(Worker& worker, std::size_t bytes);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() override;

  [[nodiscard]] ucp_mem_h handle() const { return static_cast<ucp_mem_h>(buffer_.registration); }

 private:
  Worker& worker_;
  std::optional<Pages> pages_;
};

/// Memory that other ranks can reach. Collective.
class SharedRegion final : public Region {
 public:
  /// What an access to one peer's part needs.
  struct Peer {
    ucp_ep_h endpoint = nullptr;
    ucp_rkey_h key = nullptr;
    std::uint64_t address = 0;
  };

  SharedRegion(Worker& worker, std::size_t bytes, PageSize size, MemoryKind kind);
  SharedRegion(const SharedRegion&) = delete;
  SharedRegion& operator=(const SharedRegion&) = delete;
  ~SharedRegion() override;

  void synchronize() override;

  /// Unpacks the peer's key on the first call, since that needs an endpoint.
  [[gnu::always_inline]] static const Peer& peer(Region* region, int rank) {
    auto& own = *static_cast<SharedRegion*>(region);
    const auto index = static_cast<std::size_t>(rank);
    if (index < own.peers_.size() && own.peers_[index].key != nullptr) [[likely]] {
      return own.peers_[index];
    }
    return own.unpack(rank);
  }

 private:
  const Peer& unpack(int rank);

  Worker& worker_;
  std::optional<Mapping> mapping_;
  std::vector<Peer> peers_;
  std::vector<std::string> packed_;
};

}  // namespace wirelap::ucx::detail
