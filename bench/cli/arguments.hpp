#pragma once

#include <functional>
#include <string>
#include <vector>
#include <wirelap/measure/registry.hpp>

namespace wirelap::cli {

using Words = std::vector<std::string>;

/// Options under one heading of the help. A name may start with a letter, as in "o,output".
struct OptionGroup {
  std::string heading;
  std::vector<Option> options;
};

struct Syntax {
  std::string program;  ///< As in "wirelap run".
  std::string summary;
  Option operands{};  ///< What stands without a dash; none if it has no name.
  std::vector<OptionGroup> groups{};
  std::string examples{};
};

struct Arguments {
  Words operands;
  Options options;  ///< Where one is repeated, the last counts.
  std::map<std::string, Words> repeated;
};

struct UnknownOption : UsageError {
  UnknownOption(const UsageError& error, std::string given)
      : UsageError(error), word(std::move(given)) {}
  std::string word;
};

/// Prints the help if the words ask for it, and tells whether they did.
bool helped(const Syntax& syntax, const Words& words);

/// Reads the words after the command's name. Throws `UsageError`.
Arguments parse(const Syntax& syntax, const Words& words);

/// The code that `work` gives, or that of its exception, which is reported.
int exit_code_after(const std::function<ExitCode()>& work);

/// One line on standard error.
void complain(const std::string& text);
/// Throws `Error` if standard output cannot take it.
void print(const std::string& text);

}  // namespace wirelap::cli
