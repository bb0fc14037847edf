#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>
#include <wirelap/plan/registry.hpp>

#include "launch/console.hpp"

namespace wirelap::cli {

/// Options under one heading of the help.
struct OptionGroup {
  std::string heading;
  std::vector<AnyAxis> options;
  /// The help shows these options with one dash, as IMB spells them. `parse` still expects two.
  bool with_one_dash = false;
};

/// What stands on a command line without a dash.
struct Operands {
  std::string name{};  ///< Empty if the command takes none.
  std::string usage{};
  std::string help{};
};

struct Syntax {
  std::string program;  ///< The command's name, as in "wirelap run".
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
  /// Each option's text. The values of a repeated list add up; of any other option the last counts.
  Settings::Text given{};
  /// Each option's text for each time that it was given.
  std::map<std::string, Words> repeated{};
  Words warnings{};  ///< A warning for each option that has a value which does not count.

  [[nodiscard]] bool has(const AnyAxis& axis) const { return given.contains(axis.name); }
  template <class T>
  [[nodiscard]] std::optional<T> find(const Axis<T>& axis) const {
    return Settings(given, std::array{AnyAxis(axis)}).find(axis);
  }
  /// Like `find`, for an axis with a default.
  template <class T>
  [[nodiscard]] T value(const Axis<T>& axis) const {
    return find(axis).value();
  }
  /// The text of each time that the option is given.
  [[nodiscard]] Words each(const AnyAxis& axis) const {
    return repeated.contains(axis.name) ? repeated.at(axis.name) : Words{};
  }
};

/// What was read from a command line, or the `UsageError` that refused it. A rank keeps the error
/// until it has joined its job, so that the job reports it once and ends cleanly.
template <class T>
class Parsed {
 public:
  explicit Parsed(const std::function<T()>& read) {
    try {
      value_.emplace(read());
    } catch (const UsageError& error) {
      refusal_ = error.what();
    }
  }

  [[nodiscard]] bool ok() const { return value_.has_value(); }
  /// Throws the `UsageError`, if there was one.
  [[nodiscard]] const T& get() const {
    if (!value_) throw UsageError(refusal_);
    return *value_;
  }

 private:
  std::optional<T> value_;
  std::string refusal_;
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

/// A text option that may be given several times. Read it with `Arguments::each`.
constexpr Axis<std::string> repeatable_option(const char* name, const char* placeholder,
                                              const char* help, char letter = 0) {
  Axis<std::string> option = text_option(name, placeholder, help, letter);
  option.kind = AxisKind::list;
  return option;
}

constexpr Axis<bool> flag_option(const char* name, const char* help, char letter = 0) {
  return {.name = name, .help = help, .kind = AxisKind::setting, .letter = letter};
}

/// Prints the help if the words ask for it, and returns whether they did.
bool print_help_if_asked(const Syntax& syntax, const Words& words);

/// Reads the words after the command's name. Throws `UsageError`.
Arguments parse(const Syntax& syntax, const Words& words);

}  // namespace wirelap::cli
