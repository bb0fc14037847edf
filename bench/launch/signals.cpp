#include "launch/signals.hpp"

#include <cstdlib>
#include <wirelap/error.hpp>

#include "job/host.hpp"

namespace wirelap::cli {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM};

/// Gives the earlier action.
struct sigaction set_handler(int signal, void (*handler)(int)) {
  struct sigaction action{};
  struct sigaction before{};
  action.sa_handler = handler;
  ::sigaction(signal, &action, &before);
  return before;
}

}  // namespace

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

// Where SIGCHLD is ignored, children end without a signal and leave no status to wait for.
HeldSignals::HeldSignals() : on_child_before_(set_handler(SIGCHLD, SIG_DFL)) {
  sigemptyset(&held_);
  for (const int signal : {SIGINT, SIGTERM, SIGCHLD}) sigaddset(&held_, signal);
  // Held, a signal arrives even if it is ignored, as nohup has this one.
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

void unblock_signals() {
  sigset_t none;
  sigemptyset(&none);
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

}  // namespace wirelap::cli
