#pragma once

#include <array>
#include <csignal>
#include <wirelap/job/clock.hpp>

namespace wirelap::cli {

/// While one lives, SIGINT and SIGTERM end the process at once, with `ExitCode::interrupted`.
/// libinfinipath, which libfabric may load, installs handlers that call `exit`. That deadlocks on a
/// lock of libfabric's if the signal falls into one of its calls.
class ExitOnSignal {
 public:
  ExitOnSignal();
  ExitOnSignal(const ExitOnSignal&) = delete;
  ExitOnSignal& operator=(const ExitOnSignal&) = delete;
  ~ExitOnSignal();

 private:
  std::array<struct sigaction, 2> before_{};
};

/// Blocks the signals that a launch waits for, for as long as it lives.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  /// Negative if none comes in time.
  [[nodiscard]] int next(Duration wait = std::chrono::seconds(1)) const;
  [[nodiscard]] bool stop_comes_within(Duration wait) const;

 private:
  sigset_t held_{};
  sigset_t before_{};
  struct sigaction on_child_before_{};
};

/// Whether what `HeldSignals::next` gave asks this process to stop.
inline bool is_stop(int signal) { return signal > 0 && signal != SIGCHLD; }

/// For a child before its `exec`, which would inherit the blocked signals.
void unblock_signals();

}  // namespace wirelap::cli
