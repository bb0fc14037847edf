#pragma once

// Runs other processes: the ranks that wirelap starts itself, and a campaign's launches. They may
// hang, and their own children may outlive them.

#include <unistd.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "launch/console.hpp"
#include "launch/signals.hpp"

namespace wirelap::cli {

/// A program to start, without a shell and with nothing on its standard input.
struct Child {
  Words words;
  std::map<std::string, std::string> variables{};  ///< Added to the environment that it inherits.
  int output = STDOUT_FILENO;
  int errors = STDERR_FILENO;
  /// The read end of `output`, if that is a pipe. Only the caller may keep it open, so that the
  /// program's writes fail, and do not block, once the caller has been killed.
  std::optional<int> output_reader{};
  std::string remedy{};  ///< Ends the message if the program cannot be run.
};

struct Ending {
  /// The exit code of the first child that failed, or 0. As in a shell, signal N gives 128 + N.
  int code = 0;
  bool hung = false;         ///< The children were ended because `has_hung` said so.
  bool interrupted = false;  ///< This process got a signal to stop.
};

/// Runs `children` until all have ended, one has failed, a signal asks this process to stop, or
/// `has_hung`, which is asked about once a second, returns true. Whatever is left of them on this
/// host then gets SIGTERM, and SIGKILL after `time_to_end`, even if this process has been killed.
Ending supervise(const std::vector<Child>& children, const HeldSignals& signals,
                 Duration time_to_end, const std::function<bool()>& has_hung = {});

/// "exit code 4", or a signal's name.
std::string describe_exit(int code);

/// The file that `name` starts, if `folders` is the PATH. Empty if there is none.
std::filesystem::path find_program(const std::string& name, const std::string& folders);

/// The path of the program that this process runs.
const std::string& own_program();

}  // namespace wirelap::cli
