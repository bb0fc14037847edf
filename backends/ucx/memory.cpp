#include <atomic>
#include <wirelap/job/together.hpp>
#include <wirelap/ucx/memory.hpp>

#include "job/wire.hpp"

namespace wirelap::ucx::detail {
namespace {

ucs_memory_type_t memory_type_of(MemoryKind kind) {
  if (kind == MemoryKind::host) return UCS_MEMORY_TYPE_HOST;
  return kind == MemoryKind::cuda ? UCS_MEMORY_TYPE_CUDA : UCS_MEMORY_TYPE_ROCM;
}

/// With a null `address`, UCX allocates the memory.
ucp_mem_h map(ucp_context_h context, void* address, std::size_t bytes, MemoryKind kind) {
  ucp_mem_map_params_t params{};
  params.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH |
                      UCP_MEM_MAP_PARAM_FIELD_FLAGS | UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE;
  params.address = address;
  params.length = bytes;
  params.flags = address == nullptr ? UCP_MEM_MAP_ALLOCATE : 0;
  params.memory_type = memory_type_of(kind);
  ucp_mem_h handle = nullptr;
  check(ucp.mem_map(context, &params, &handle), "ucp_mem_map");
  return handle;
}

}  // namespace

bool takes_memory(ucp_context_h context, MemoryKind kind) {
  ucp_context_attr_t attributes{};
  attributes.field_mask = UCP_ATTR_FIELD_MEMORY_TYPES;
  check(ucp.context_query(context, &attributes), "ucp_context_query");
  return (attributes.memory_types >> memory_type_of(kind) & 1) != 0;
}

Mapping::Mapping(Worker& worker, std::size_t bytes, PageSize size, MemoryKind kind)
    : worker_(worker) {
  const std::span<std::byte> pages = pages_.emplace(bytes, size, kind).bytes();
  buffer_ = {pages.data(), pages.size(), map(worker.context(), pages.data(), pages.size(), kind)};
}

Mapping::Mapping(Worker& worker, std::size_t bytes) : worker_(worker) {
  // UCX does not promise that its memory starts a page.
  const std::size_t page = bytes_in(PageSize::normal);
  const std::size_t whole = round_up(std::max<std::size_t>(bytes, 1), page);
  buffer_.registration = map(worker.context(), nullptr, whole + page, MemoryKind::host);
  ucp_mem_attr_t attributes{};
  attributes.field_mask = UCP_MEM_ATTR_FIELD_ADDRESS;
  check(ucp.mem_query(handle(), &attributes), "ucp_mem_query");
  const auto start = reinterpret_cast<std::uintptr_t>(attributes.address);
  buffer_.data = static_cast<std::byte*>(attributes.address) + (round_up(start, page) - start);
  buffer_.size = whole;
}

Mapping::~Mapping() {
  if (!worker_.abandoned) {
    ucp.mem_unmap(worker_.context(), handle());
  } else if (pages_) {
    pages_->leak();
  }
}

SharedRegion::SharedRegion(Worker& worker, std::size_t bytes, PageSize size, MemoryKind kind)
    : worker_(worker), peers_(static_cast<std::size_t>(worker.job.size())) {
  std::string own;
  together(worker.job, [&] {
    const Mapping& mapping =
        kind == MemoryKind::host && size == PageSize::normal && worker.allocates_shared_memory
            ? mapping_.emplace(worker, bytes)
            : mapping_.emplace(worker, bytes, size, kind);
    buffer_ = mapping.buffer();
    void* key = nullptr;
    std::size_t length = 0;
    check(ucp.rkey_pack(worker.context(), mapping.handle(), &key, &length), "ucp_rkey_pack");
    own = wire::pack(reinterpret_cast<std::uint64_t>(buffer_.data),
                     std::string(static_cast<const char*>(key), length));
    ucp.rkey_buffer_release(key);
  });
  packed_ = worker.job.allgather(own);
}

SharedRegion::~SharedRegion() {
  for (const Peer& own : peers_) {
    if (own.key != nullptr && !worker_.abandoned) ucp.rkey_destroy(own.key);
  }
}

void SharedRegion::synchronize() { std::atomic_thread_fence(std::memory_order_seq_cst); }

const SharedRegion::Peer& SharedRegion::unpack(int rank) {
  Peer found{.endpoint = worker_.endpoint_for_access(rank)};
  std::string key;
  wire::unpack(packed_[static_cast<std::size_t>(rank)], found.address, key);
  check(ucp.ep_rkey_unpack(found.endpoint, key.data(), &found.key), "ucp_ep_rkey_unpack");
  return peers_[static_cast<std::size_t>(rank)] = found;
}

}  // namespace wirelap::ucx::detail
