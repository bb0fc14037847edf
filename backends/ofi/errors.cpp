#include "errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <wirelap/ofi/endpoint.hpp>

#include "job/locked_memory.hpp"

namespace wirelap::ofi::detail {

ExitCode exit_code_for(int error) {
  // Nothing is ever cancelled here, so a cancellation means that a connection went down.
  constexpr std::array peer_is_gone{
      FI_ECANCELED,   FI_ECONNABORTED, FI_ECONNREFUSED, FI_ECONNRESET, FI_EHOSTUNREACH,
      FI_ENETUNREACH, FI_ENOTCONN,     FI_ESHUTDOWN,    FI_ETIMEDOUT,  EPIPE};
  return std::ranges::count(peer_is_gone, error) > 0 ? ExitCode::lost : ExitCode::failed;
}

std::string remedy_for(int error) {
  if (exit_code_for(error) == ExitCode::lost) {
    return "a rank may have ended, or this NIC does not reach it; choose another with --domain";
  }
  if (error == FI_ENOMEM || error == FI_ENOSPC) {
    const auto limit = low_limit_on_locked_memory();
    return fmt::format("{}check the room in /dev/shm, or use smaller --sizes or --window",
                       limit ? "raise `ulimit -l`, which is " + *limit + "; or " : "");
  }
  if (error == FI_EMFILE) return "raise the limit on open files, `ulimit -n`";
  return "run again with FI_LOG_LEVEL=warn for the provider's own account";
}

void fail(long code, const char* call) {
  throw Error(fmt::format("{} failed: {}; {}", call, fi_strerror(static_cast<int>(-code)),
                          remedy_for(static_cast<int>(-code))),
              exit_code_for(static_cast<int>(-code)));
}

}  // namespace wirelap::ofi::detail
