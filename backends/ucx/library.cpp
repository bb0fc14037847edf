#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <wirelap/error.hpp>
#include <wirelap/ucx/library.hpp>

#include "job/host.hpp"
#include "job/locked_memory.hpp"

namespace wirelap::ucx::detail {
namespace {

constexpr const char* soname = "libucp.so.0";

template <class Function>
void find(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(::dlsym(library, name));
  if (function == nullptr)
    throw UsageError(fmt::format("the UCX here has no {}; ucx needs 1.13 or later", name));
}

std::string remedy_for(ucs_status_t status) {
  if (status == UCS_ERR_UNREACHABLE || status == UCS_ERR_NO_DEVICE)
    return "check UCX_TLS, UCX_NET_DEVICES and --domain against `wirelap info` on every host";
  const auto limit = low_limit_on_locked_memory();
  if (limit && (status == UCS_ERR_IO_ERROR || status == UCS_ERR_NO_MEMORY))
    return "an RDMA NIC needs locked memory, so raise `ulimit -l`, which is " + *limit;
  return "run again with UCX_LOG_LEVEL=diag for UCX's own account";
}

}  // namespace

bool adopt() {
  if (ucp.status_string != nullptr) return true;
  void* library = ::dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return false;
#define WIRELAP_FIND(name) find(library, "ucp_" #name, ucp.name);
  WIRELAP_UCP_FUNCTIONS(WIRELAP_FIND)
#undef WIRELAP_FIND
  find(library, "ucs_status_string", ucp.status_string);
  return true;
}

void load() {
  if (adopt()) return;
  // UCX reads these once, as it is loaded. By default it then handles SIGSEGV and its kin in place
  // of the program, answers SIGHUP by logging every call, and logs to standard output.
  const TemporaryVariable errors("UCX_HANDLE_ERRORS", "none");
  const TemporaryVariable signal("UCX_DEBUG_SIGNO", "0");
  const TemporaryVariable log("UCX_LOG_FILE", "stderr");
  if (::dlopen(soname, RTLD_NOW) == nullptr) {
    throw UsageError(fmt::format(
        "cannot load UCX: {}; install it, load its module, or add its folder to LD_LIBRARY_PATH",
        ::dlerror()));
  }
  adopt();
}

bool is_before(unsigned minor) {
  std::array<unsigned, 3> own{};
  ucp.get_version(own.data(), &own[1], &own[2]);
  return own[0] == 1 && own[1] < minor;
}

std::string library_file() {
  Dl_info info{};
  ::dladdr(reinterpret_cast<void*>(ucp.cleanup), &info);
  return std::filesystem::path(info.dli_fname).lexically_normal();
}

void fail(ucs_status_t status, const std::string& what) {
  throw Error(
      fmt::format("{} failed: {}; {}", what, ucp.status_string(status), remedy_for(status)));
}

std::string printed(const std::function<void(FILE*)>& print) {
  char* text = nullptr;
  std::size_t size = 0;
  FILE* stream = ::open_memstream(&text, &size);
  if (stream == nullptr) return "";
  print(stream);
  std::fclose(stream);
  const std::unique_ptr<char, decltype(&std::free)> owner(text, &std::free);
  return {text, size};
}

}  // namespace wirelap::ucx::detail
