#pragma once

// UCX is loaded when a run needs it, and is not linked. A linked UCX would take over signals in
// every program, and an MPI that brings its own would get this one instead.

#include <ucp/api/ucp.h>

#include <cstdio>
#include <functional>
#include <string>

// clang-format off
#define WIRELAP_UCP_FUNCTIONS(X) \
  X(get_version) X(get_version_string) X(config_read) X(config_modify) X(config_release) \
  X(init_version) X(context_query) X(context_print_info) X(cleanup) \
  X(worker_create) X(worker_get_address) X(worker_release_address) X(worker_progress) X(worker_destroy) \
  X(ep_create) X(ep_print_info) X(ep_flush_nbx) X(worker_set_am_recv_handler) X(am_send_nbx) \
  X(mem_map) X(mem_query) X(mem_unmap) \
  X(rkey_pack) X(rkey_buffer_release) X(ep_rkey_unpack) X(rkey_ptr) X(rkey_destroy) \
  X(tag_send_nbx) X(tag_send_sync_nbx) X(tag_recv_nbx) X(put_nbx) X(get_nbx) X(atomic_op_nbx) \
  X(request_check_status) X(request_query) X(request_free)
// clang-format on

namespace wirelap::ucx::detail {

/// UCP's functions, without their prefix. `load` fills them in.
struct Functions {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name.
#define WIRELAP_MEMBER(name) decltype(&::ucp_##name) name = nullptr;
  WIRELAP_UCP_FUNCTIONS(WIRELAP_MEMBER)
#undef WIRELAP_MEMBER
  decltype(&::ucs_status_string) status_string = nullptr;
};
inline Functions ucp;

/// Takes the UCX that this process has loaded already, if any. Returns whether there is one.
bool adopt();
/// Like `adopt`, but loads UCX if need be. Throws `UsageError` if there is none.
void load();
/// Whether the loaded release is older than 1.`minor`.
bool is_before(unsigned minor);
/// The file that was loaded.
std::string library_file();

/// Throws `Error`, with a remedy.
[[noreturn]] void fail(ucs_status_t status, const std::string& what);
inline void check(ucs_status_t status, const char* call) {
  if (status != UCS_OK) fail(status, call);
}

/// What `print` writes to its stream.
std::string printed(const std::function<void(FILE*)>& print);

}  // namespace wirelap::ucx::detail
