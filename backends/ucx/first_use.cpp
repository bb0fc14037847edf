#include "first_use.hpp"

#include <array>

namespace wirelap::ucx::detail {
namespace {

constexpr unsigned filler_id = 0;
/// By default, the ring has 64 buffers in UCX 1.13 and 256 in 1.22, of a little over this size.
constexpr std::size_t buffers_in_ring = 256;
constexpr std::array<std::byte, 8192> filler{};

ucs_status_t read_filler(void* /*argument*/, const void* /*header*/, std::size_t /*header_bytes*/,
                         void* data, std::size_t bytes, const ucp_am_recv_param_t* /*message*/) {
  const auto* start = static_cast<const volatile unsigned char*>(data);
  for (std::size_t at = 0; at < bytes; at += 1024) {
    [[maybe_unused]] const unsigned char read = start[at];
  }
  return UCS_OK;
}

ucs_status_ptr_t send_filler(ucp_ep_h endpoint, std::size_t bytes, std::uint32_t flags) {
  ucp_request_param_t parameters{};
  parameters.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS;
  parameters.flags = flags;
  return ucp.am_send_nbx(endpoint, filler_id, nullptr, 0, filler.data(), bytes, &parameters);
}

}  // namespace

void drop_fillers(ucp_worker_h worker) {
  ucp_am_handler_param_t handler{};
  handler.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_CB;
  handler.id = filler_id;
  handler.cb = read_filler;
  check(ucp.worker_set_am_recv_handler(worker, &handler), "ucp_worker_set_am_recv_handler");
}

void send_fillers(ucp_ep_h endpoint) {
  for (std::size_t sent = 0; sent < buffers_in_ring; ++sent) {
    ucs_status_ptr_t request = send_filler(endpoint, filler.size(), UCP_AM_SEND_FLAG_EAGER);
    if (UCS_PTR_IS_ERR(request)) fail(UCS_PTR_RAW_STATUS(request), "ucp_am_send_nbx");
    if (request != nullptr) ucp.request_free(request);  // It goes on by itself.
  }
}

ucs_status_ptr_t ask_to_connect_back(ucp_ep_h endpoint) {
  return send_filler(endpoint, 0, UCP_AM_SEND_FLAG_REPLY);
}

}  // namespace wirelap::ucx::detail
