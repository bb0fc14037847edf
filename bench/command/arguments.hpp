#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>
#include <wirelap/plan/registry.hpp>

#include "launch/console.hpp"

namespace wirelap::cli {

/// Options under one heading of the help.
struct OptionGroup {
  std::string heading;
  std::vector<AnyAxis> options;
  bool with_one_dash = false;  ///< In the help. The command gives them their second one.
};

/// What stands on a command line without a dash.
struct Operands {
  std::string name{};  ///< Empty if the command takes none.
  std::string usage{};
  std::string help{};
};

struct Syntax {
  std::string program;  ///< As in "wirelap run".
  std::string summary;
  Operands operands{};
  std::vector<OptionGroup> groups{};
  std::string examples{};
  /// Where set, `--help` shows this, and `--help-all` the whole.
  std::shared_ptr<const Syntax> basics{};
};

/// A command line, cut into its parts. Each typed read throws `UsageError` for a bad value.
struct Arguments {
  Words operands{};
  Settings::Text given{};  ///< A repeated list adds up. Of any other option the last counts.
  std::map<std::string, Words> repeated{};
  Words warnings{};  ///< One for each option of which a value does not count.

  [[nodiscard]] bool has(const AnyAxis& axis) const { return given.contains(axis.name); }
  template <class T>
  [[nodiscard]] std::optional<T> find(const Axis<T>& axis) const {
    return Settings(given, std::array{AnyAxis(axis)}).find(axis);
  }
  /// For an axis with a default.
  template <class T>
  [[nodiscard]] T value(const Axis<T>& axis) const {
    return find(axis).value();
  }
  /// The text of each time that the option is given.
  [[nodiscard]] Words each(const AnyAxis& axis) const {
    return repeated.contains(axis.name) ? repeated.at(axis.name) : Words{};
  }
};

/// An option of the command itself, which takes any text.
constexpr Axis<std::string> text_option(const char* name, const char* placeholder, const char* help,
                                        char letter = 0) {
  return {.name = name,
          .placeholder = placeholder,
          .help = help,
          .kind = AxisKind::setting,
          .letter = letter};
}

/// The same, where each time counts. Read it with `Arguments::each`.
constexpr Axis<std::string> repeatable_option(const char* name, const char* placeholder,
                                              const char* help, char letter = 0) {
  Axis<std::string> option = text_option(name, placeholder, help, letter);
  option.kind = AxisKind::list;
  return option;
}

constexpr Axis<bool> flag_option(const char* name, const char* help, char letter = 0) {
  return {.name = name, .help = help, .kind = AxisKind::setting, .letter = letter};
}

/// Tells whether the words asked for the help.
bool print_help_if_asked(const Syntax& syntax, const Words& words);

/// Reads the words after the command's name. Throws `UsageError`.
Arguments parse(const Syntax& syntax, const Words& words);

/// The code that `work` gives, or that of its exception, which is reported. Meanwhile SIGINT and
/// SIGTERM end the process, unless `work` sees to them itself.
int exit_code_after(const std::function<ExitCode()>& work);

}  // namespace wirelap::cli
