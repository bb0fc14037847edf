// Libraries may take a good part of a second to load, and install signal handlers meanwhile. So
// wirelap's own programs block SIGINT and SIGTERM until `exit_code_after` handles them.

#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstring>
#include <initializer_list>

namespace {

/// That time would also be added to each program that is recorded, so `record` goes on in a twin
/// of this program that has no back end. Where there is none, it goes on here.
void leave_record_to_twin(int argc, char** argv, char** environment) {
  constexpr std::array ending = std::to_array("-record");
  std::array<char, PATH_MAX + ending.size()> twin{};
  if (argc < 2 || std::strcmp(argv[1], "record") != 0) return;
  const ssize_t length = ::readlink("/proc/self/exe", twin.data(), PATH_MAX);
  if (length <= 0) return;
  std::memcpy(twin.data() + length, ending.data(), ending.size());
  ::execve(twin.data(), argv, environment);
}

void block_stop_signals(int argc, char** argv, char** environment) {
  leave_record_to_twin(argc, argv, environment);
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
