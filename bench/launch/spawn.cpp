#include "launch/spawn.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "launch/signals.hpp"

namespace wirelap::cli {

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
  std::vector<char*> argv;
  for (std::string& word : child.words) argv.push_back(word.data());
  argv.push_back(nullptr);
  if (const pid_t pid = fork_apart(); pid > 0) return pid;
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  ::dup2(child.output, STDOUT_FILENO);
  ::dup2(child.errors, STDERR_FILENO);
  unblock_signals();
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

std::string describe_exit(int code) {
  return code > 128 && code < 160 ? ::strsignal(code - 128) : fmt::format("exit code {}", code);
}

}  // namespace wirelap::cli
