#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <wirelap/error.hpp>

#include "launch/console.hpp"

namespace wirelap::cli {

/// A program to start, without a shell and with nothing to read.
struct Child {
  Words words;
  int output = STDOUT_FILENO;
  int errors = STDERR_FILENO;
  std::string remedy{};  ///< Ends the message if the program cannot be run.
};

/// The child gets a process group of its own, so that Ctrl-C reaches it once, through us: a second
/// signal makes mpirun give up its ranks. It gets SIGTERM if this process dies.
pid_t spawn(Child child);

/// A copy of this process that is set apart in the same way. As for `fork`, the copy gets 0.
pid_t fork_apart();

/// Once for each process: a further signal cuts short the second that Open MPI gives its ranks to
/// save their rows.
void ask_to_end(pid_t process);

/// What a shell would report for a status from `waitpid`: 128 and more for a signal.
int exit_code_in(int status);
/// "exit code 4", or a signal's name.
std::string describe_exit(int code);

}  // namespace wirelap::cli
