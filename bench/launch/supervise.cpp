// Between this process and its children stands a *keeper*: a copy of this process that starts them
// and adopts their orphans. It gets SIGTERM if this process dies, and so can still end them all.

#include "launch/supervise.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <set>
#include <wirelap/error.hpp>

#include "base/number.hpp"
#include "base/words.hpp"

namespace wirelap::cli {
namespace {

/// Like `fork`. The copy gets SIGTERM if this process dies. It has a process group of its own, so
/// that Ctrl-C reaches it only once, through its parent.
pid_t fork_apart() {
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child < 0) throw Error(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child > 0) return child;
  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (::getppid() != parent) std::_Exit(static_cast<int>(ExitCode::interrupted));
  std::signal(SIGTTOU, SIG_IGN);
  return 0;
}

pid_t spawn(Child child) {
  if (const pid_t pid = fork_apart(); pid > 0) return pid;
  std::vector<char*> argv;
  for (std::string& word : child.words) argv.push_back(word.data());
  argv.push_back(nullptr);
  for (const auto& [name, value] : child.variables) ::setenv(name.c_str(), value.c_str(), 1);
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  ::dup2(child.output, STDOUT_FILENO);
  ::dup2(child.errors, STDERR_FILENO);
  sigset_t none;
  sigemptyset(&none);
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);  // The program would inherit blocked signals.
  ::execvp(argv[0], argv.data());
  print_error(fmt::format("cannot run {}: {}{}", argv[0], std::strerror(errno), child.remedy));
  std::_Exit(static_cast<int>(ExitCode::failed));
}

void ask_to_end(pid_t process) {
  ::kill(process, SIGCONT);
  ::kill(process, SIGTERM);
}

int exit_code_in(int status) {
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/// Returns `known`, and every other child of this process.
std::set<pid_t> with_adopted(std::set<pid_t> known) {
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", unreadable)) {
    const pid_t pid = leading_number<pid_t>(entry.path().filename().native()).value_or(0);
    siginfo_t state{};
    // waitid fails for any process but a child.
    if (pid > 0 &&
        ::waitid(P_PID, static_cast<id_t>(pid), &state, WEXITED | WNOHANG | WNOWAIT) == 0)
      known.insert(pid);
  }
  return known;
}

/// The keeper's whole life. Returns `Ending::code`.
int keep(const std::vector<Child>& children, const HeldSignals& signals, Duration time_to_end) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::set<pid_t> running;
  for (const Child& child : children) {
    if (child.output_reader) ::close(*child.output_reader);
    running.insert(spawn(child));
  }
  int code = 0;
  const auto any_left = [&] {
    int status = 0;
    pid_t ended = 0;
    while ((ended = ::waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0) {
      if (WIFSTOPPED(status)) {
        // Ranks notice if one of them is stopped, but nobody notices that of their launcher. One
        // that was stopped for reading the terminal would only stop again.
        if (children.size() == 1 && running.contains(ended) && WSTOPSIG(status) != SIGTTIN)
          ::kill(ended, SIGCONT);
      } else if (running.erase(ended) > 0 && code == 0) {
        code = exit_code_in(status);
      }
    }
    return ended == 0;
  };
  // Once a child has failed, the others have a quiet second to end by themselves.
  for (bool over = false; !over && any_left() && !running.empty();) {
    const int signal = signals.next();
    over = is_stop(signal) || (signal < 0 && code != 0);
  }

  // A process that is stuck in the kernel survives SIGKILL, and is not awaited for ever.
  const Duration start = monotonic_now();
  std::set<pid_t> asked;
  while (any_left() && monotonic_now() - start < 2 * time_to_end) {
    for (const pid_t pid : with_adopted(running)) {
      if (monotonic_now() - start > time_to_end) ::kill(pid, SIGKILL);
      // A second SIGTERM would make mpirun cut short the time that its ranks have to save rows.
      if (asked.insert(pid).second) ask_to_end(pid);
    }
    static_cast<void>(signals.next(std::chrono::milliseconds(100)));
  }
  return code == 0 && !running.empty() ? 128 + SIGKILL : code;
}

}  // namespace

Ending supervise(const std::vector<Child>& children, const HeldSignals& signals,
                 Duration time_to_end, const std::function<bool()>& has_hung) {
  const pid_t keeper = fork_apart();
  if (keeper == 0) {
    try {
      std::_Exit(keep(children, signals, time_to_end));
    } catch (const std::exception& error) {
      print_error(error.what());
      std::_Exit(static_cast<int>(ExitCode::failed));
    }
  }
  Ending ending{.code = 128 + SIGKILL};
  std::optional<Duration> deadline;
  for (int status = 0;;) {
    if (::waitpid(keeper, &status, WNOHANG | WUNTRACED) == keeper) {
      if (!WIFSTOPPED(status)) {
        ending.code = exit_code_in(status);
        break;
      }
      ::kill(keeper, SIGCONT);
    }
    ending.interrupted = is_stop(signals.next()) || ending.interrupted;
    ending.hung = ending.hung || (!ending.interrupted && has_hung && has_hung());
    if (!ending.hung && !ending.interrupted) continue;
    ask_to_end(keeper);
    // SIGCONT does not wake a keeper that is frozen or traced. Its death signals its children.
    if (!deadline) deadline = monotonic_now() + 3 * time_to_end;
    if (monotonic_now() < *deadline) continue;
    ::kill(keeper, SIGKILL);
    break;
  }
  // At the end of an allocation, a child may get its signal just before this process does.
  const std::chrono::milliseconds lag(ending.code == 0 ? 0 : 300);
  ending.interrupted = ending.interrupted || signals.stop_comes_within(lag);
  return ending;
}

std::string describe_exit(int code) {
  return code > 128 && code < 160 ? ::strsignal(code - 128) : fmt::format("exit code {}", code);
}

std::filesystem::path find_program(const std::string& name, const std::string& folders) {
  if (name.find('/') != std::string::npos) return name;
  for (const std::filesystem::path folder : split(folders, ':')) {
    if (::access((folder / name).c_str(), X_OK) == 0) return folder / name;
  }
  return {};
}

const std::string& own_program() {
  static const std::string path = std::filesystem::read_symlink("/proc/self/exe");
  return path;
}

}  // namespace wirelap::cli
