// Libraries may take a good part of a second to load, and install signal handlers meanwhile. So
// wirelap's own programs hold SIGINT and SIGTERM back until `ExitOnSignal` is there to take them.

#include <csignal>

namespace {

void block_stop_signals(int /*argc*/, char** /*argv*/, char** /*environment*/) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
}

// The loader calls this before any library's constructor.
[[gnu::used, gnu::section(".preinit_array")]] const auto before_libraries = &block_stop_signals;

}  // namespace
