#include <atomic>
#include <wirelap/job/together.hpp>
#include <wirelap/ofi/memory.hpp>

#include "device_memory.hpp"
#include "job/wire.hpp"

namespace wirelap::ofi::detail {
namespace {

std::uint64_t local_access(const Endpoint& endpoint) {
  const bool one_sided = (endpoint.config.info->caps & (FI_RMA | FI_ATOMIC)) != 0;
  return FI_SEND | FI_RECV | (one_sided ? FI_READ | FI_WRITE : 0);
}

fid_mr* register_on_host(const Endpoint& endpoint, const fi_mr_attr& attributes) {
  fid_mr* raw = nullptr;
  // lnx has only fi_mr_regattr, and the opx of libfabric 1.15 only fi_mr_reg.
  int code = fi_mr_regattr(endpoint.domain.get(), &attributes, 0, &raw);
  if (code == -FI_ENOSYS) {
    code = fi_mr_reg(endpoint.domain.get(), attributes.mr_iov->iov_base, attributes.mr_iov->iov_len,
                     attributes.access, 0, attributes.requested_key, 0, &raw, nullptr);
  }
  check(code, "fi_mr_reg");
  return raw;
}

}  // namespace

Registration::Registration(Endpoint& endpoint, std::size_t bytes, MemoryKind kind,
                           std::uint64_t access)
    : endpoint_(endpoint), pages_(bytes, endpoint.config.pages, kind) {
  // Keys count up from 1, and wrap if they are short: few registrations live at a time.
  std::uint64_t key = endpoint.next_key++;
  const std::size_t key_bytes = endpoint.config.info->domain_attr->mr_key_size;
  if (key_bytes > 0 && key_bytes < sizeof key) key %= std::uint64_t{1} << (8 * key_bytes);
  const iovec range{pages_.bytes().data(), pages_.bytes().size()};
  fi_mr_attr attributes{};
  attributes.mr_iov = &range;
  attributes.iov_count = 1;
  attributes.access = access;
  attributes.requested_key = key;
  fid_mr* raw = kind == MemoryKind::host
                    ? register_on_host(endpoint, attributes)
                    : register_on_device(endpoint, pages_, attributes, dmabuf_);
  handle_.reset(raw);
  if ((endpoint.mr_mode & FI_MR_ENDPOINT) != 0) {
    check(fi_mr_bind(raw, &endpoint.endpoint->fid, 0), "fi_mr_bind");
    check(fi_mr_enable(raw), "fi_mr_enable");
  }
}

Registration::~Registration() {
  if (!endpoint_.abandoned) return;
  [[maybe_unused]] const fid_mr* leaked = handle_.release();
  pages_.leak();
}

Buffer Registration::buffer() const {
  return {pages_.bytes().data(), pages_.bytes().size(), fi_mr_desc(handle_.get())};
}

LocalMemory::LocalMemory(Endpoint& endpoint, std::size_t bytes, MemoryKind kind)
    : registration_(endpoint, bytes, kind, local_access(endpoint)) {
  buffer_ = registration_.buffer();
}

SharedRegion::SharedRegion(Endpoint& endpoint, std::size_t bytes, MemoryKind kind)
    : endpoint_(endpoint) {
  std::string own;
  together(endpoint.job, [&] {
    if (!endpoint.config.limits.without_rma.empty())
      throw Error(endpoint.config.limits.without_rma);
    registration_ = std::make_unique<Registration>(
        endpoint, spare + bytes, kind, local_access(endpoint) | FI_REMOTE_READ | FI_REMOTE_WRITE);
    const Buffer whole = registration_->buffer();
    buffer_ = whole.slice(spare, whole.size - spare);
    own = export_key();
  });
  const std::vector<std::string> all = endpoint.job.allgather(own);
  together(endpoint.job, [&] {
    for (const std::string& other : all) import_key(other);
  });
}

std::string SharedRegion::export_key() const {
  fid_mr* handle = registration_->get();
  const bool virtual_addresses = (endpoint_.mr_mode & FI_MR_VIRT_ADDR) != 0;
  std::uint64_t base =
      virtual_addresses ? reinterpret_cast<std::uintptr_t>(registration_->buffer().data) : 0;
  std::uint64_t key = 0;
  std::vector<std::uint8_t> raw_key;
  if ((endpoint_.mr_mode & FI_MR_RAW) != 0) {
    std::size_t size = endpoint_.config.info->domain_attr->mr_key_size;
    raw_key.resize(size);
    int code = fi_mr_raw_attr(handle, &base, raw_key.data(), &size, 0);
    raw_key.resize(size);
    if (code == -FI_ETOOSMALL) code = fi_mr_raw_attr(handle, &base, raw_key.data(), &size, 0);
    check(code, "fi_mr_raw_attr");
  } else {
    key = fi_mr_key(handle);
    if (key == FI_KEY_NOTAVAIL) fail(-FI_ENOKEY, "fi_mr_key");
  }
  const std::uint64_t address =
      virtual_addresses ? reinterpret_cast<std::uintptr_t>(buffer_.data) : spare;
  return wire::pack(Peer{address, key}, base, raw_key);
}

void SharedRegion::import_key(const std::string& exported) {
  Peer peer;
  std::uint64_t base = 0;
  std::vector<std::uint8_t> raw_key;
  wire::unpack(exported, peer, base, raw_key);
  if ((endpoint_.mr_mode & FI_MR_RAW) != 0) {
    check(fi_mr_map_raw(endpoint_.domain.get(), base, raw_key.data(), raw_key.size(), &peer.key, 0),
          "fi_mr_map_raw");
  }
  peers_.push_back(peer);
}

SharedRegion::~SharedRegion() {
  if ((endpoint_.mr_mode & FI_MR_RAW) == 0 || endpoint_.abandoned) return;
  for (const Peer& peer : peers_) fi_mr_unmap_key(endpoint_.domain.get(), peer.key);
}

void SharedRegion::synchronize() { std::atomic_thread_fence(std::memory_order_seq_cst); }

}  // namespace wirelap::ofi::detail
