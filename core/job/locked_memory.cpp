#include "job/locked_memory.hpp"

#include <fmt/format.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <wirelap/text/units.hpp>

#include "job/host.hpp"

namespace wirelap {

std::optional<std::string> low_limit_on_locked_memory(std::size_t ample) {
  const bool is_exempt = ::geteuid() == 0 && ::prctl(PR_CAPBSET_READ, CAP_IPC_LOCK) == 1;
  rlimit limit{};
  if (is_exempt || ::getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur >= ample)
    return std::nullopt;
  return format_memory(static_cast<double>(limit.rlim_cur));
}

void allow_locked_memory(Job& job) {
  raise_soft_limit(RLIMIT_MEMLOCK, RLIM_INFINITY);
  std::optional<std::string> own = low_limit_on_locked_memory();
  if (own) {
    own = fmt::format(
        "`ulimit -l` is {} on {}, and the library may stall when it can lock no more memory; make "
        "that unlimited",
        *own, job.placement().host_name(job.rank()));
  }
  if (const auto first = job.first(own)) job.add_timeout_advice(*first);
}

}  // namespace wirelap
