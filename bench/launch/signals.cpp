#include "launch/signals.hpp"

#include <array>
#include <cstdlib>
#include <wirelap/error.hpp>

#include "job/host.hpp"
#include "launch/console.hpp"

namespace wirelap::cli {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM};

/// Returns the earlier action.
struct sigaction set_handler(int signal, void (*handler)(int)) {
  struct sigaction action{};
  struct sigaction before{};
  action.sa_handler = handler;
  ::sigaction(signal, &action, &before);
  return before;
}

/// While this object lives, SIGINT and SIGTERM end the process at once, with code 130.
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

ExitOnSignal::ExitOnSignal() {
  sigset_t handled;
  sigemptyset(&handled);
  for (std::size_t index = 0; const int signal : stop_signals) {
    const auto end = [](int) { std::_Exit(static_cast<int>(ExitCode::interrupted)); };
    before_.at(index++) = set_handler(signal, is_ignored(signal) ? SIG_IGN : +end);
    sigaddset(&handled, signal);
  }
  ::pthread_sigmask(SIG_UNBLOCK, &handled, nullptr);
}

ExitOnSignal::~ExitOnSignal() {
  for (std::size_t index = 0; const int signal : stop_signals)
    ::sigaction(signal, &before_.at(index++), nullptr);
}

}  // namespace

int exit_code_after(const std::function<ExitCode()>& work) {
  const ExitOnSignal interruptible;
  try {
    return static_cast<int>(work());
  } catch (const std::exception& error) {
    print_error(error.what());
    return static_cast<int>(exit_code_of(error));
  }
}

// Where SIGCHLD is ignored, children end without a signal and leave no status to wait for.
HeldSignals::HeldSignals() : on_child_before_(set_handler(SIGCHLD, SIG_DFL)) {
  sigemptyset(&held_);
  for (const int signal : {SIGINT, SIGTERM, SIGCHLD}) sigaddset(&held_, signal);
  // A blocked signal arrives even if it is ignored, and under nohup SIGHUP must stay ignored.
  if (!is_ignored(SIGHUP)) sigaddset(&held_, SIGHUP);
  ::pthread_sigmask(SIG_BLOCK, &held_, &before_);
}

HeldSignals::~HeldSignals() {
  ::sigaction(SIGCHLD, &on_child_before_, nullptr);
  ::pthread_sigmask(SIG_SETMASK, &before_, nullptr);
}

int HeldSignals::next(Duration wait) const {
  const timespec time{wait.count() / 1'000'000'000, wait.count() % 1'000'000'000};
  return ::sigtimedwait(&held_, nullptr, &time);
}

bool HeldSignals::stop_comes_within(Duration wait) const {
  int signal = SIGCHLD;
  while (signal == SIGCHLD) signal = next(wait);
  return is_stop(signal);
}

}  // namespace wirelap::cli
