#pragma once

// What the transport keeps of operations before it posts them, and until they are complete.

#include <cstddef>
#include <cstdint>
#include <wirelap/ucx/memory.hpp>

namespace wirelap::ucx::detail {

/// Counts the operations that a coroutine waits for. UCX's callbacks count them down, and may do so
/// before the call that posts one has returned; the counts then wrap, and still end at zero.
struct Request {
  std::uint32_t pending = 0;
  ucs_status_t status = UCS_OK;  ///< The last error, if there was one.
  std::size_t missing = 0;       ///< Bytes that the receives expect, and have not had.
};

inline void on_done(void* request, ucs_status_t status, void* user_data) {
  Request& record = *static_cast<Request*>(user_data);
  --record.pending;
  if (status != UCS_OK) [[unlikely]] {
    record.status = status;
  }
  ucp.request_free(request);
}

inline void on_arrival(void* request, ucs_status_t status, const ucp_tag_recv_info_t* message,
                       void* user_data) {
  static_cast<Request*>(user_data)->missing -= message->length;
  on_done(request, status, user_data);
}

inline void on_any_arrival(void* request, ucs_status_t status,
                           const ucp_tag_recv_info_t* /*message*/, void* user_data) {
  on_done(request, status, user_data);
}

/// A buffer of this rank, with the bits of `op_attr_mask` that a call on it needs.
struct Local {
  [[gnu::always_inline]] explicit Local(Buffer buffer, std::uint32_t flags = 0)
      : data(buffer.data),
        size(buffer.size),
        handle(static_cast<ucp_mem_h>(buffer.registration)),
        mask(flags | UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA |
             (handle != nullptr && size > 0 ? UCP_OP_ATTR_FIELD_MEMH : 0)) {}

  void* data;
  std::size_t size;
  ucp_mem_h handle;
  std::uint32_t mask;
};

/// UCX reads only the members that the mask names, and zeroing the others would take time.
struct Parameters : ucp_request_param_t {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init)
  [[gnu::always_inline]] Parameters(const Local& local, Request& record) {
    op_attr_mask = local.mask;
    cb.send = on_done;
    user_data = &record;
    memh = local.handle;
  }
};

// Operations whose arguments are checked, and in UCP's terms.

struct ResolvedSend {
  Local from;
  ucp_ep_h endpoint;
  ucp_tag_t tag;
};

struct ResolvedReceive {
  Local to;
  ucp_tag_t tag;
  ucp_tag_recv_nbx_callback_t callback;
  std::size_t expected;  ///< What `callback` takes off `Request::missing`.
};

struct ResolvedAccess : SharedRegion::Peer {
  [[gnu::always_inline]] ResolvedAccess(Buffer own, Remote remote, int peer)
      : SharedRegion::Peer(SharedRegion::peer(remote.region, peer)), local(own) {
    address += remote.offset;
  }
  Local local;
};

struct ResolvedPut : ResolvedAccess {
  bool is_remote;
};

struct ResolvedGet : ResolvedAccess {
  using ResolvedAccess::ResolvedAccess;
};

}  // namespace wirelap::ucx::detail
