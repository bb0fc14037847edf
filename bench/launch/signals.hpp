#pragma once

#include <csignal>
#include <functional>
#include <wirelap/error.hpp>
#include <wirelap/job/clock.hpp>

namespace wirelap::cli {

/// Returns the exit code that `work` returns, or reports its exception and returns the code for
/// that. Meanwhile SIGINT and SIGTERM end the process, unless `work` handles them itself.
int exit_code_after(const std::function<ExitCode()>& work);

/// Blocks the signals that `supervise` waits for, for as long as it lives: SIGCHLD, and those that
/// ask this process to stop.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  /// Returns the next signal, or a negative number if none comes in time.
  [[nodiscard]] int next(Duration wait = std::chrono::seconds(1)) const;
  [[nodiscard]] bool stop_comes_within(Duration wait) const;

 private:
  sigset_t held_{};
  sigset_t before_{};
  struct sigaction on_child_before_{};
};

/// Whether what `HeldSignals::next` gave asks this process to stop.
inline bool is_stop(int signal) { return signal > 0 && signal != SIGCHLD; }

}  // namespace wirelap::cli
