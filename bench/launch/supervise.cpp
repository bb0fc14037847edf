// Between this process and the command stands a *keeper*: a copy of this process that adopts the
// command's orphans, and ends them all when the command ends, or when it gets SIGTERM itself.

#include "launch/supervise.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <filesystem>
#include <set>

#include "base/number.hpp"

namespace wirelap::cli {
namespace {

std::vector<pid_t> own_children() {
  std::vector<pid_t> children;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", unreadable)) {
    const pid_t pid = leading_number<pid_t>(entry.path().filename().native()).value_or(0);
    siginfo_t state{};
    // It fails for any process but a child.
    if (pid > 0 &&
        ::waitid(P_PID, static_cast<id_t>(pid), &state, WEXITED | WNOHANG | WNOWAIT) == 0)
      children.push_back(pid);
  }
  return children;
}

/// Gives the command's exit code.
int keep(const Child& child, const HeldSignals& signals) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t command = spawn(child);
  std::optional<int> code;
  const auto any_left = [&] {
    int status = 0;
    pid_t ended = 0;
    while ((ended = ::waitpid(-1, &status, WNOHANG)) > 0) {
      if (ended == command) code = exit_code_in(status);
    }
    return ended == 0;
  };
  for (bool stopped = false; !stopped && any_left() && !code;) stopped = is_stop(signals.next());

  // A process that is stuck in the kernel survives SIGKILL, and is not awaited for ever.
  const Duration start = monotonic_now();
  std::set<pid_t> asked;
  while (any_left() && monotonic_now() - start < 2 * time_to_end) {
    for (const pid_t pid : own_children()) {
      if (monotonic_now() - start > time_to_end) ::kill(pid, SIGKILL);
      if (asked.insert(pid).second) ask_to_end(pid);
    }
    static_cast<void>(signals.next(std::chrono::milliseconds(100)));
  }
  return code.value_or(128 + SIGKILL);
}

}  // namespace

Ending supervise(const Child& child, const HeldSignals& signals,
                 const std::function<bool()>& has_hung) {
  const pid_t keeper = fork_apart();
  if (keeper == 0) {
    try {
      std::_Exit(keep(child, signals));
    } catch (const std::exception& error) {
      print_error(error.what());
      std::_Exit(static_cast<int>(ExitCode::failed));
    }
  }
  Ending ending;
  int status = 0;
  while (::waitpid(keeper, &status, WNOHANG) != keeper) {
    ending.interrupted = is_stop(signals.next()) || ending.interrupted;
    ending.hung = ending.hung || (!ending.interrupted && has_hung());
    if (ending.hung || ending.interrupted) ::kill(keeper, SIGTERM);
  }
  ending.code = exit_code_in(status);
  // At the end of an allocation, the command may get its signal just before this process does.
  const std::chrono::milliseconds lag(ending.code == 0 ? 0 : 300);
  ending.interrupted = ending.interrupted || signals.stop_comes_within(lag);
  return ending;
}

}  // namespace wirelap::cli
