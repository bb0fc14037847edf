#pragma once

// Shell commands that make saved launches again.

#include <string>
#include <vector>
#include <wirelap/results/results.hpp>

namespace wirelap {

/// The words of the run's command, without the options that say where its results go.
std::vector<std::string> measuring_command(const Context& context);

/// What goes before a command to give it these environment variables.
std::string with_variables(const Fields& variables);

struct Repetition {
  std::string command;
  std::string results;  ///< The file or folder that the command writes, quoted for a shell.
};

/// The command that repeats the launch of `context`, or all launches of a median, with the same
/// tuning variables. The results go to the folder `place`, or to `place`.json if they are one file.
Repetition repetition_of(const Context& context, const std::string& place);

/// Puts a shell comment that explains `$LAUNCHER` before `commands`, if any of them uses it.
std::vector<std::string> with_launcher_note(std::vector<std::string> commands);

}  // namespace wirelap
