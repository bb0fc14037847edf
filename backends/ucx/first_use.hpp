#pragma once

// In shared memory, messages go through a ring of the receiver's buffers, and each side takes a
// page fault at its first use of each. That makes a new worker's first few hundred messages several
// times slower, which outlasts a case's warm-up. So a new connection first fills the ring once,
// with active messages that the receiver drops.

#include <wirelap/ucx/library.hpp>

namespace wirelap::ucx::detail {

void drop_fillers(ucp_worker_h worker);
/// Does not wait. Whatever is sent next goes behind the fillers.
void send_fillers(ucp_ep_h endpoint);
/// Sends an empty filler that could be answered, for which the peer's UCX makes an endpoint.
ucs_status_ptr_t ask_to_connect_back(ucp_ep_h endpoint);

}  // namespace wirelap::ucx::detail
