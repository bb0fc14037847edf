#pragma once

// Shell commands that make saved launches again.

#include <string>
#include <vector>
#include <wirelap/results/results.hpp>

namespace wirelap {

/// The run's own words, without those that say where its results go.
std::vector<std::string> measuring_command(const Context& context);

/// What goes before a command to give it these environment variables.
std::string with_variables(const Fields& variables);

struct Repetition {
  std::string command;
  std::string results;  ///< Where it leaves them, as a word for a shell.
};

/// Repeats the launch of `context`, or all that it is the median of, with its tuning variables. The
/// results go to `place`, with an ending if they are one file.
Repetition repetition_of(const Context& context, const std::string& place);

/// Such commands, after a comment that explains `$LAUNCHER` if any of them has it.
std::vector<std::string> with_launcher_note(std::vector<std::string> commands);

}  // namespace wirelap
