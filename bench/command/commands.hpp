#pragma once

#include <wirelap/error.hpp>

#include "command/arguments.hpp"

namespace wirelap::cli {

/// A command line: the program, the command's name, and the words after it.
struct CommandLine {
  std::string program;
  std::string command;
  Words words;

  [[nodiscard]] Words all() const {
    Words line{program, command};
    line.insert(line.end(), words.begin(), words.end());
    return line;
  }
};

ExitCode run(const Registry& registry, const CommandLine& line);
ExitCode campaign(const Registry& registry, const CommandLine& line);
ExitCode record_program(const Registry& registry, const CommandLine& line);
ExitCode list(const Registry& registry, const CommandLine& line);
ExitCode report(const Registry& registry, const CommandLine& line);
ExitCode compare(const Registry& registry, const CommandLine& line);
ExitCode check(const Registry& registry, const CommandLine& line);
ExitCode trend(const Registry& registry, const CommandLine& line);
ExitCode osu(const Registry& registry, const CommandLine& line);
ExitCode imb(const Registry& registry, const CommandLine& line);
ExitCode info(const Registry& registry, const CommandLine& line);

}  // namespace wirelap::cli
