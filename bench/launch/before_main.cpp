// Libraries may take a good part of a second to load, and install signal handlers meanwhile. So
// wirelap's own programs block SIGINT and SIGTERM until `exit_code_after` handles them.

#include <csignal>
#include <initializer_list>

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

// The loader calls this after the libraries' constructors. libinfinipath, which libfabric may load,
// has handlers that call `exit`. They would be back in force as the program ends, and hang it if
// the signal came within `free`.
[[gnu::constructor]] void drop_the_libraries_handlers() {
  for (const int signal : {SIGINT, SIGTERM}) {
    if (std::signal(signal, SIG_DFL) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace
